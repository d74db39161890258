// What Playwright starts in place of an installed Firefox. It starts that Firefox and forwards its WebDriver BiDi socket.
// Firefox itself would outlive a killed host, and may not know a command that Playwright sends for every context.
import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { Socket, type AddressInfo } from 'node:net'
import { createInterface } from 'node:readline'
import { WebSocket, WebSocketServer } from 'ws'

const LISTENING = 'WebDriver BiDi listening on '
const SET_MEDIA = 'emulation.setMediaFeaturesOverride'
const SOCKET = { maxPayload: 0, perMessageDeflate: false }

/** Playwright gave this process a group of its own, and Firefox's processes are in it. */
const endAll = (): void => void process.kill(-process.pid, 'SIGKILL')

function forward(playwright: WebSocket, firefox: WebSocket): void {
  const schemesByCommand = new Map<number, unknown>()
  playwright.on('message', (data: Buffer) => {
    if (data.subarray(0, 100).includes(SET_MEDIA)) {
      const { id, params } = JSON.parse(String(data)) as { id: number; params: { features?: Record<string, unknown> } }
      schemesByCommand.set(id, params.features?.['prefers-color-scheme'])
    }
    firefox.send(data, { binary: false })
  })
  firefox.on('message', (data: Buffer) => {
    const reply = schemesByCommand.size > 0 ? (JSON.parse(String(data)) as { id?: number; error?: string }) : {}
    const { id = -1, error } = reply
    const isDark = schemesByCommand.get(id) === 'dark'
    if (!schemesByCommand.delete(id) || error !== 'unknown command') return playwright.send(data, { binary: false })
    // Its profile is set to the light scheme, so only the dark one asks for a change.
    const refusal = {
      ...reply,
      error: 'unsupported operation',
      message: 'This Firefox cannot follow colorScheme "dark".',
    }
    playwright.send(JSON.stringify(isDark ? refusal : { type: 'success', id, result: {} }))
  })
}

async function serve(firefoxUrl: string): Promise<void> {
  const firefox = new WebSocket(`${firefoxUrl}/session`, SOCKET).on('error', endAll)
  await once(firefox, 'open')
  const secret = randomBytes(24).toString('hex')
  const server = new WebSocketServer({ ...SOCKET, host: '127.0.0.1', port: 0, path: `/${secret}/session` })
  server.once('connection', (playwright) => forward(playwright.on('error', endAll), firefox))
  await once(server, 'listening')
  console.error(`${LISTENING}ws://127.0.0.1:${(server.address() as AddressInfo).port}/${secret}`)
}

export function runFirefoxStandIn([program = '', ...args]: string[]): void {
  // Playwright holds the other end of descriptor 3, so it closes when the host dies.
  new Socket({ fd: 3, writable: false }).on('error', endAll).on('end', endAll).resume()
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env
  const firefox = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'] })
  firefox.on('error', (error) => (console.error(error.message), endAll())).on('exit', () => setImmediate(endAll))
  createInterface(firefox.stderr).on('line', (line) => {
    if (line.startsWith(LISTENING)) serve(line.slice(LISTENING.length)).catch(endAll)
    else console.error(line)
  })
}
