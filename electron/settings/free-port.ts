import { once } from 'node:events'
import { createServer } from 'node:net'
import { messageOf, Refusal } from '../../shared/refusal'
import { errorCode } from '../system/stored-file'

/** Refuses a port that the next host could not listen on. `own` is that of the host that runs now. */
export async function checkPortIsFree(port: number | undefined, own: number | undefined): Promise<void> {
  if (!port || port === own) return
  for (const address of ['127.0.0.1', '::1']) {
    const server = createServer().listen(port, address)
    try {
      await once(server, 'listening')
      await once(server.close(), 'close')
    } catch (error) {
      const isTaken = errorCode(error) === 'EADDRINUSE'
      // A machine may have no IPv6.
      if (!isTaken && address === '::1') continue
      const cause = isTaken ? 'another program is using that one' : messageOf(error)
      throw new Refusal('conflict', `Setting "port" cannot be ${port}: expected a free port, but ${cause}.`)
    }
  }
}
