import { once } from 'node:events'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { isOwnUser, linuxUid, uidInLsof } from './peer'

const ends = (port, address = '127.0.0.1') => ({ peer: { address, port }, own: { address, port: 9988 } })

test("Linux's tables give the uid of the peer's end, and none for a socket that was closed", () => {
  const folder = mkdtempSync(join(tmpdir(), 'tabyard-net-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const line = (from, to, uid, inode) =>
    `   7: ${from} ${to} 01 00000000:00000000 00:00000000 00000000  ${uid}        0 ${inode} 1 0000 20 4\n`
  const [v4, mapped, v6] = ['0100007F', '0000000000000000FFFF00000100007F', '00000000000000000000000001000000']
  const others = line(`${v4}:2704`, `${v4}:A000`, 1000, 5).repeat(100)
  const closed = line(`${v4}:A001`, `${v4}:2704`, 0, 0)
  writeFileSync(join(folder, 'tcp'), others + line(`${v4}:A000`, `${v4}:2704`, 1001, 6) + closed)
  const six = [line(`${mapped}:A002`, `${mapped}:2704`, 1002, 7), line(`${v6}:A000`, `${v6}:2704`, 1003, 8)]
  writeFileSync(join(folder, 'tcp6'), six.join(''))
  const asked = [ends(0xa000), ends(0xa001), ends(0xa002), ends(0xa000, '::1'), ends(0xa003)]
  expect(asked.map((each) => linuxUid(each, folder))).toEqual([1001, undefined, 1002, 1003, undefined])
})

test("lsof's listing gives the uid of the peer's end, not of the host's", () => {
  const own = 'p10\nu501\nf20\nn127.0.0.1:9988->127.0.0.1:5000\n'
  const both = `${own}p11\nu502\nf7\nn127.0.0.1:5000->127.0.0.1:9988\nf8\nn[::1]:5001->[::1]:9988\n`
  const uids = [uidInLsof(both, ends(5000)), uidInLsof(both, ends(5001, '::1')), uidInLsof(own, ends(5000))]
  expect(uids).toEqual([502, 502, undefined])
})

test("this process's own connection is its user's", async () => {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const client = connect(server.address().port, '127.0.0.1')
  const [socket] = await once(server, 'connection')
  onTestFinished(() => void (client.destroy(), server.close()))
  expect(await isOwnUser(socket)).toBe(true)
})
