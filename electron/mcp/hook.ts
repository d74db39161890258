// `tabyard hook`. It runs before each browser tool of an agent, so it loads little, prints nothing and never fails.
import { json } from 'node:stream/consumers'
import { ignore } from '../system/deadline'
import { recordHookEvent } from './hook-records'

const STDIN_MS = 2000

export async function runHook([flag, home]: string[]): Promise<void> {
  if (flag === '--home') process.env.TABYARD_HOME = home
  setTimeout(() => process.exit(0), STDIN_MS).unref()
  await json(process.stdin).then(recordHookEvent).catch(ignore)
}
