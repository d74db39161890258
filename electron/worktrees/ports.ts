// The system's ports and their processes. Each question runs `ss`, `netstat` or `lsof`, so on Linux an answer is kept
// for as long as the same sockets listen.
import { readFile } from 'node:fs/promises'
import type * as PidPort from 'pid-port'

const LISTENING = /^ *\d+: (\S+) \S+ 0A(?: +\S+){5} +(\d+)/gm

let known: { stamp: string; answers: Map<unknown, Promise<unknown>> } | undefined

/** The address and inode of each listening TCP socket. Empty where the system does not list them so. */
async function stampOfListeners(): Promise<string> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'latin1').catch(() => '')),
  )
  return [...tables.join('').matchAll(LISTENING)].map(([, address, inode]) => `${address} ${inode}`).join()
}

async function kept<Answer>(question: unknown, ask: (library: typeof PidPort) => Promise<Answer>): Promise<Answer> {
  const stamp = await stampOfListeners()
  if (!stamp || known?.stamp !== stamp) known = { stamp, answers: new Map() }
  const { answers } = known
  if (!answers.has(question)) answers.set(question, import('pid-port').then(ask))
  return answers.get(question) as Promise<Answer>
}

/** Another user's processes are not found. */
export const bindingsOf = (port: number): Promise<{ host: string; pid: number }[]> =>
  kept(port, ({ portBindings }) => portBindings(port, { host: '*' })).catch(() => [])

/** It also has UDP ports, and on macOS those of outgoing connections. Rejects where ports cannot be listed. */
export const pidsByPort = (): Promise<Map<number, number>> =>
  kept('all', ({ allPortsWithPid }) => allPortsWithPid({ host: '*' }))
