// What the check of the peer's user adds to a connect. Both sides are refused for a missing id just after it.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { handshake } from '../support/raw-client'
import { interleave } from './compare'

const SOCKETS = 1000
const ROUNDS = 300

export const peerMeasures = {
  async peer({ home }) {
    const [{ url }, { agent }] = ['host', 'tokens'].map((name) => JSON.parse(readFileSync(join(home, `${name}.json`))))
    const server = createServer().listen(0, '127.0.0.1')
    await once(server, 'listening')
    const sockets = []
    while (sockets.length < SOCKETS / 2)
      await once(sockets[sockets.push(connect(server.address().port, '127.0.0.1')) - 1], 'connect')
    const time = (query) => async () => {
      const start = performance.now()
      await handshake(`${url}/cdp/${query}`)
      return performance.now() - start
    }
    const samples = await interleave(ROUNDS, { checked: time(''), token: time(`?token=${agent}`) })
    const [checked, token] = [samples.checked, samples.token].map((each) => each.toSorted((a, b) => a - b)[ROUNDS / 2])
    console.log(
      `The check of the peer's user adds ${(checked - token).toFixed(1)} ms to a connect, with ${SOCKETS} sockets open.`,
    )
    for (const socket of sockets) socket.destroy()
    server.close()
  },
}
