// What `tabyard mcp` makes of each line, with scripted chats.
import { expect, test } from 'vitest'
import { McpRouter } from './router'
import { answerLine } from './stdio'

function setUp(call = async ({ name }) => ({ content: [{ type: 'text', text: name }] })) {
  const calls = []
  const chats = { open: async () => {}, call: (_, made) => (calls.push(made), call(made)) }
  const deps = { facts: { ignored: ['--x is ignored.'], tools: [] }, servers: { pageTools: () => [] } }
  const router = new McpRouter(() => {}, chats, deps)
  const send = (message) => answerLine(router, typeof message === 'string' ? message : JSON.stringify(message))
  return { send, calls }
}
const toolCall = (id, name) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name } })
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth)

test('a batch gets one batch of replies, with none for its notifications', async () => {
  const { send, calls } = setUp()
  const initialized = { jsonrpc: '2.0', method: 'notifications/initialized' }
  expect(await send([toolCall(1, 'a'), initialized, 7, toolCall('two', 'b')])).toMatchObject([
    { id: 1, result: { content: [{ text: 'a' }] } },
    { id: null, error: { code: -32600 } },
    { id: 'two', result: { content: [{ text: 'b' }] } },
  ])
  expect(calls.map(({ notes }) => notes)).toEqual([['--x is ignored.'], []])
  expect([await send([initialized]), await send([])]).toMatchObject([undefined, { error: { code: -32600 } }])
})

test.each([
  ['a deeply nested id', `{"jsonrpc":"2.0","id":${nested(100_000)},"method":"ping"}`, null, 'nested more than 100'],
  ['an id that is a list', { id: [1], method: 'ping' }, null, 'needs a "method", and an "id"'],
  ['deep arguments', `{"jsonrpc":"2.0","id":4,"method":"tools/call","params":${nested(101)}}`, 4, 'nested more'],
  [
    'deep arguments before the id',
    `{"method":"tools/call","params":{"id":1,"a":${nested(101)}},"id":"x"}`,
    'x',
    'nested',
  ],
  ['a long name', toolCall(5, 'x'.repeat(2 << 20)), 5, 'over 200 characters'],
  ['a long line', toolCall(6, 'x'.repeat(33 << 20)), 6, 'over 32 MB'],
  ['a line that is not JSON', '{"id":8,', 8, 'not JSON'],
])('%s is refused with the cause, and reaches no chat', async (_, message, id, cause) => {
  const { send, calls } = setUp()
  expect([await send(message), calls]).toMatchObject([{ id, error: { message: expect.stringContaining(cause) } }, []])
})

test('a cancelled call is aborted, and gets no reply', async () => {
  const { send, calls } = setUp(({ signal }) => new Promise((resolve) => signal.addEventListener('abort', resolve)))
  const reply = send(toolCall(1, 'a'))
  await expect.poll(() => calls).toHaveLength(1)
  await send({ method: 'notifications/cancelled', params: { requestId: 1 } })
  expect(await reply).toBeUndefined()
})
