// Commands in a shell whose sandbox hides the host, as Codex's and Claude Code's can.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/cli'

const COMMANDS = [
  ['tabs'],
  ['cdp', 'k'],
  ['cdp', 'k', '--ensure'],
  ['ask', 'Sign in', '--key', 'k'],
  ['run', '--key', 'k', 'true'],
]
const REMEDY = /^tabyard: A sandbox around this shell.*In Codex.*In Claude Code/

/** As under seccomp or Seatbelt: signals and sockets fail with EPERM. */
const FORBIDDING = `const denied = () => Object.assign(new Error('EPERM'), { code: 'EPERM' })
const { Socket, Server } = require('node:net')
process.kill = () => { throw denied() }
Socket.prototype.connect = function () { this.connecting = true; setImmediate(() => this.destroy(denied())); return this }
Server.prototype.listen = function () { setImmediate(() => this.emit('error', denied())); return this }`

test('each command names the sandbox, and how to allow it', async ({ serve, cli, home }) => {
  writeFileSync(join(home, 'forbidding.cjs'), FORBIDDING)
  const forbidding = cli.with({ env: { NODE_OPTIONS: `--require ${join(home, 'forbidding.cjs')}` } })
  const ownNetwork = [
    'unshare',
    '--net',
    '--pid',
    '--fork',
    '--mount-proc',
    'sh',
    '-c',
    'ip link set lo up && exec "$@"',
    'sh',
  ]
  const refused = { code: 1, stdout: '', stderr: expect.stringMatching(REMEDY) }
  expect(await forbidding('run', 'true')).toMatchObject(refused)

  const yard = await serve()
  await yard.post('sessions', { key: 'k' })
  for (const tabyard of [forbidding, cli.with({ prefix: ownNetwork })])
    for (const command of COMMANDS) expect(await tabyard(...command), command.join(' ')).toMatchObject(refused)

  // A sandbox that hides only processes is no obstacle.
  const ownProcesses = cli.with({ prefix: ['unshare', '--pid', '--fork', '--mount-proc'] })
  expect(await ownProcesses('cdp', 'k')).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ws:/) })
  await yard.stop()
  expect(await cli.with({ prefix: ownNetwork })('tabs')).toMatchObject({ code: 0 })
})
