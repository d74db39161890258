import { spawnCli } from '../support/cli'
import { expect, test } from './fixtures'

test('the board, the title and the CLI count the same things that wait', async ({ dashboard, yard, site }) => {
  const client = await yard.raw('a')
  const [asking, blocked, locked] = [
    await client.open(site.url),
    await client.open(site.url),
    await client.open(site.url),
  ]
  for (const reason of ['Sign in', 'Pay'])
    client.send('Tabyard.requestHelp', { reason }, asking.sessionId).catch(() => {})
  client.evaluate('alert("Sure?")', blocked.sessionId).catch(() => {})
  site.route('/staff', (_, response) => response.writeHead(401, { 'www-authenticate': 'Basic realm="Staff"' }).end())
  await yard.post(`tabs/${locked.targetId}/take-over`)
  const input = yard.control.socket(`/api/tabs/${locked.targetId}/input`)
  input.once('message', () => input.send(JSON.stringify({ type: 'navigate', url: `${site.url}/staff` })))

  await expect(dashboard.getByRole('button', { name: 'Needs you 4' })).toBeAttached()
  await expect(dashboard).toHaveTitle('(4) Tabyard')
  const rows = JSON.parse((await spawnCli(yard.home, ['waiting', '--json']).ended).stdout)
  expect(rows.map(({ kind }) => kind).sort()).toEqual(['dialog', 'help', 'help', 'password'])
  await yard.post(`tabs/${locked.targetId}/hand-back`)
  await expect(dashboard).toHaveTitle('(3) Tabyard')
})
