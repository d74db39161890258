import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import { lookUp } from './choice'
import { Forwarder } from './forwarder'

vi.mock('./choice')

/** The choice of a server that answers with its name. */
async function choiceOf(name) {
  const server = createServer((socket) => socket.end(name)).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return { holders: [], own: [{ port: server.address().port, hosts: ['127.0.0.1'], pid: process.pid }], isSure: true }
}

test('a navigation and its traffic do not take the answer of a look-up that began earlier', async () => {
  const [before, after] = [await choiceOf('api'), await choiceOf('restarted dev server')]
  const answers = []
  vi.mocked(lookUp).mockImplementation(() => new Promise((resolve) => answers.push(resolve)))
  const forwarder = new Forwarder(3000, () => ({ root: '/shop' }))
  onTestFinished(() => forwarder.close())
  const [rule] = await forwarder.listen()

  const earlier = forwarder.check()
  await expect.poll(() => answers.length).toBe(1)
  const navigations = [forwarder.check(), forwarder.check()]
  answers[0](before)
  expect(await earlier).toBe(before)
  const reply = text(connect(Number(rule.split(':').at(-1)), '127.0.0.1'))
  await expect.poll(() => answers.length).toBe(2)
  answers[1](after)

  expect(await Promise.all(navigations)).toEqual([after, after])
  expect(await reply).toBe('restarted dev server')
  expect(answers).toHaveLength(2)
})
