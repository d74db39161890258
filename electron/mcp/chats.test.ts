// `Chats`, `Chat` and the link to the host, against a scripted host on a real socket.
import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { WebSocketServer } from 'ws'
import { release } from '../system/package'
import { otherRelease, rpcOver } from '../system/rpc'
import { Chats } from './chats'
import { parseMcpFlags } from './flags'
import { textResult } from './protocol'

let home, server, log, onCall, chats, refusal
const ANSWER = { notes: ['A note.'], pictures: [], isError: false }

beforeEach(async () => {
  home = mkdtempSync(join(tmpdir(), 'tabyard-chats-'))
  for (const name of ['TABYARD_HOME', 'CLAUDE_CONFIG_DIR']) vi.stubEnv(name, home)
  for (const name of ['TABYARD_URL', 'TABYARD_KEY', 'PW_POOL_KEY', 'CLAUDE_CODE_SESSION_ID']) vi.stubEnv(name, '')
  ;[log, refusal] = [[], undefined]
  onCall = async ({ id }, mcp) => (await mcp.run(id, { path: '/cdp' }, false), ANSWER)
  const verifyClient = (_, done) => done(!refusal, 404, JSON.stringify({ error: refusal }))
  server = new WebSocketServer({ port: 0, host: '127.0.0.1', verifyClient }).on('connection', (ws) => {
    let key
    const mcp = rpcOver(ws, {
      take: ({ session }) => void log.push(`take ${(key = session.key)}`),
      call: (call) => (log.push(`call ${key} ${JSON.stringify(call).includes('hunter2')}`), onCall(call, mcp, ws)),
      release: () => void log.push(`release ${key}`),
    })
  })
  await once(server, 'listening')
  const url = `http://127.0.0.1:${server.address().port}`
  writeFileSync(join(home, 'host.json'), JSON.stringify({ url, token: 't', pid: process.pid, release: '0.1.0' }))
  const handle = { call: async () => (log.push('ran'), { result: textResult('done') }), close: async () => {} }
  chats = new Chats(parseMcpFlags([]), {
    facts: { tools: [], session: {} },
    servers: { newServer: () => handle, warmUp() {} },
  })
})
afterEach(async () => {
  await Promise.all(chats.all().map((chat) => chat.close()))
  server.close()
  rmSync(home, { recursive: true })
})

async function call(caller) {
  const made = { name: 'browser_type', input: { text: 'hunter2' }, notes: [], signal: new AbortController().signal }
  return (await chats.call(caller, made)).content[0].text
}

test("a call's input stays here, and the host's notes come before its result", async () => {
  expect(await call({ chat: 'a' })).toBe('### Tabyard\nA note.\n### Result\ndone')
  expect(log).toEqual(['take a', 'call a false', 'ran'])
})

test('chats that are open side by side keep their leases, and one that replaces the others ends theirs', async () => {
  for (const chat of ['a', 'b', 'a']) await call({ chat })
  expect(log.filter((line) => /take|release/.test(line))).toEqual(['take a', 'take b'])
  await call({ chat: 'c', isOnlyChat: true })
  await expect.poll(() => log.filter((line) => line.startsWith('release')).sort()).toEqual(['release a', 'release b'])
})

test("two chats' first calls that come at once both keep their leases", async () => {
  await Promise.all([call({ chat: 'a' }), call({ chat: 'b' })])
  await call({ chat: 'a' })
  expect(log.filter((line) => /take|release/.test(line)).sort()).toEqual(['take a', 'take b'])
})

test('a call goes to the next host only if its tool has not run', async () => {
  const answer = onCall
  onCall = (_, __, ws) => ((onCall = answer), ws.terminate())
  expect(await call({ chat: 'a' })).toContain('done')
  onCall = async (made, mcp, ws) => (await answer(made, mcp), ws.terminate())
  expect(await call({ chat: 'a' })).toContain('may or may not have taken effect')
  expect(log.filter((line) => line === 'ran')).toHaveLength(2)
})

test('a host of another release is named in the result, with the remedy for whichever is older', async () => {
  refusal = { code: 'not-found', message: 'There is no WebSocket at this path.' }
  expect(await call({ chat: 'a' })).toMatch(new RegExp(`Tabyard ${release}.*host is 0.1.0.*tabyard restart`))
  expect(otherRelease('0.2.0', '0.10.0')).toContain('Restart this chat')
})
