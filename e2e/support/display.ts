import { spawn } from 'node:child_process'
import { once } from 'node:events'

/** Starts an X server on a free display. Without -noreset it would restart when its last client leaves. */
export async function startDisplay(size, flags = []) {
  const args = ['-noreset', '-displayfd', '1', '-screen', '0', `${size}x24`, '-nolisten', 'tcp', ...flags]
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'ignore'] })
  const exited = once(server, 'exit')
  const [number] = await once(server.stdout, 'data')
  return { name: `:${String(number).trim()}`, stop: () => (server.kill(), exited) }
}
