import { SUGGESTED_PARK_MINUTES } from '../../shared/literals'
import { messageOf } from '../../shared/refusal'
import { createHome } from '../system/home'
import type { Questions } from '../system/questions'
import { isInFile, writeSettings } from '../system/settings-file'
import { fail, say } from '../system/terminal'

/** Offers parking, unless the person has chosen a time for it, even 0. */
export async function offerIdleSettings(home: string, questions: Questions): Promise<void> {
  if (isInFile(home, 'parkAfterMinutes')) return
  say(`\nParking stops an agent's Chrome after ${SUGGESTED_PARK_MINUTES} idle minutes, which frees its memory.`)
  say("Its tabs, logins and form text come back at its next call. What its pages' scripts held in memory does not.")
  if (!(await questions.ask('Turn this on?', { isYesByDefault: true }))) return say('Left off.')
  try {
    createHome(home)
    writeSettings(home, { parkAfterMinutes: SUGGESTED_PARK_MINUTES })
    say('Saved.')
  } catch (error) {
    fail(messageOf(error))
  }
}
