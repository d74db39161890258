import { Refusal } from '../../shared/refusal'
import { clip } from '../../shared/words'
import { release } from '../system/package'
import { otherRelease } from '../system/rpc'

/** A socket of typed calls has the caller's release as the last part of its path. Throws unless that is this one. */
export function checkRelease(theirs: string | undefined): void {
  if (theirs !== release) throw new Refusal('conflict', otherRelease(clip(theirs || '0.1.0', 40), release))
}
