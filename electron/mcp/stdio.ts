// MCP over stdio: one JSON message, or one batch of them, a line.
import type { Readable } from 'node:stream'
import { shapeFault } from '../../shared/json-shape'
import { INVALID_REQUEST, PARSE_ERROR, type Message } from './protocol'
import type { McpRouter } from './router'

type Receiver = Pick<McpRouter, 'receive'>

const LINE_LENGTH = 32 << 20
const SHAPE = { depth: 100 }
const BATCH_LENGTH = 1000

/** Not `readline`, which also breaks at the separators that JSON allows in a string. A long line is cut just past the limit. */
function onLines(stream: Readable, handle: (line: string) => void): void {
  let partial = ''
  stream.setEncoding('utf8').on('data', (text: string) => {
    const [first = '', ...others] = text.split('\n')
    const lines = [partial.length > LINE_LENGTH ? partial : partial + first, ...others]
    partial = lines.pop() ?? ''
    for (const line of lines) if (line.trim()) handle(line)
  })
}

/** A line that is not parsed still gets its id back, if that stands first or last, where clients write it. */
function refusal(line: string, code: number, message: string): Message {
  const id = String.raw`"id":\s*(0|[1-9]\d{0,14}|"[\w-]{1,100}")`
  const [, found = 'null'] =
    new RegExp(String.raw`^\{(?:\s*"(?:jsonrpc|method)":\s*"[^"]*",)*\s*${id}`).exec(line.slice(0, 300)) ??
    new RegExp(String.raw`${id}\s*\}\s*$`).exec(line.slice(-300)) ??
    []
  return { jsonrpc: '2.0', id: JSON.parse(found) as Message['id'], error: { code, message } }
}

/** The reply to a line, if it has one. A batch is answered with one batch. */
export async function answerLine(router: Receiver, line: string): Promise<Message | Message[] | undefined> {
  const fault = line.length > LINE_LENGTH ? `is over ${LINE_LENGTH >> 20} MB` : shapeFault(line, SHAPE)
  if (fault) return refusal(line, INVALID_REQUEST, `The message ${fault}. Send a smaller one.`)
  let message: unknown
  try {
    message = JSON.parse(line)
  } catch {
    return refusal(line, PARSE_ERROR, 'The line is not JSON. Send each message on a line of its own.')
  }
  if (!Array.isArray(message)) return router.receive(message)
  if (message.length === 0 || message.length > BATCH_LENGTH)
    return refusal('', INVALID_REQUEST, `A batch has 1 to ${BATCH_LENGTH} messages.`)
  const replies = (await Promise.all(message.map((each) => router.receive(each)))).filter(
    (reply) => reply !== undefined,
  )
  return replies.length > 0 ? replies : undefined
}

export function writeStdout(message: Message | Message[]): void {
  process.stdout.write(`${JSON.stringify(message)}\n`)
}

/** Settles when the agent has closed stdin or stdout. */
export function readStdin(router: Receiver): Promise<void> {
  process.stdout.on('error', () => process.stdin.destroy())
  onLines(process.stdin, (line) => void answerLine(router, line).then((reply) => reply && writeStdout(reply)))
  return new Promise((resolve) => process.stdin.on('end', resolve).on('close', resolve).on('error', resolve))
}
