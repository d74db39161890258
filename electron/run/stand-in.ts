// What runs when a tool under `tabyard run` starts "Chrome". It answers as Chrome would, with a launch in the session.
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { request, type IncomingMessage } from 'node:http'
import { Socket } from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { messageOf } from '../../shared/refusal'
import { flagsIn } from './launch-flags'

const NUL = Buffer.of(0)

/** Returns the launch's URL. The process exits when the launch ends, and the launch ends when the process exits. */
async function launch(args: string[]): Promise<string> {
  const asking = request(`${process.env.TABYARD_LAUNCH_URL}/chrome`, { method: 'POST' }).end(JSON.stringify(args))
  const [response] = (await once(asking, 'response')) as [IncomingMessage]
  const lines = createInterface(response).on('error', () => process.exit(0))
  const [line] = (await once(lines, 'line')) as [string]
  const { url, message } = (JSON.parse(line) as { value: { url?: string; message?: string } }).value
  if (!url) throw new Error(message)
  response.on('close', () => process.exit(0))
  return url
}

/** Chrome reads commands from descriptor 3 and writes to descriptor 4, with a NUL after each message. */
async function bridgePipe(url: string): Promise<void> {
  const ws = await (await import('../client/control-client')).openSocket(url)
  const exit = (): never => process.exit(0)
  const output = new Socket({ fd: 4, readable: false }).on('error', exit)
  ws.on('message', (data: Buffer) => void (output.write(data), output.write(NUL))).on('close', () => output.end(exit))
  let parts: Buffer[] = []
  const input = new Socket({ fd: 3, writable: false }).on('error', exit).on('end', exit)
  input.on('data', (chunk: Buffer) => {
    for (let end = chunk.indexOf(0); end !== -1; end = chunk.indexOf(0)) {
      ws.send(Buffer.concat([...parts, chunk.subarray(0, end)]), { binary: false })
      parts = []
      chunk = chunk.subarray(end + 1)
    }
    parts.push(chunk)
  })
}

/** Some tools read Chrome's line on stderr, and others its file in the profile. */
function announcePort(url: string, profile: string | undefined): void {
  const { port, pathname } = new URL(url)
  if (profile) {
    mkdirSync(profile, { recursive: true })
    writeFileSync(join(profile, 'DevToolsActivePort'), `${port}\n${pathname}`)
  }
  process.stderr.write(`\nDevTools listening on ${url}\n`)
}

export async function runStandIn(args: string[]): Promise<void> {
  const flags = flagsIn(args)
  try {
    const url = await launch(args)
    if (flags.has('remote-debugging-port')) announcePort(url, flags.get('user-data-dir'))
    if (flags.has('remote-debugging-pipe')) await bridgePipe(url)
  } catch (error) {
    process.stderr.write(`tabyard run: ${messageOf(error)}\n`)
    process.exit(1)
  }
}
