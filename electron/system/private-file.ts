// The one writer of stored files. It replaces a file whole or not at all, readable by its owner alone.
import writeFileAtomic from 'write-file-atomic'
import { messageOf } from '../../shared/refusal'

const MODE = 0o600

function unwritable(path: string, error: unknown): never {
  const remedy = 'Check that the disk has room, and that the folder can be written to.'
  throw new Error(`Cannot write ${path}: ${messageOf(error)}. ${remedy}`, { cause: error })
}

/** Without `fsync` it is quicker, and a power cut may damage the file. */
export function writePrivate(path: string, data: string | Buffer, { fsync = true } = {}): void {
  try {
    writeFileAtomic.sync(path, data, { mode: MODE, fsync })
  } catch (error) {
    unwritable(path, error)
  }
}

/** For the host, which must not wait for the disk. */
export function writePrivateInBackground(path: string, data: string): Promise<void> {
  return writeFileAtomic(path, data, { mode: MODE }).catch((error: unknown) => unwritable(path, error))
}
