// A signed-in session, and ways to run a command in it.
import { join } from 'node:path'
import { until } from '../../electron/state/store'
import { packageRoot } from '../../electron/system/package'
import { addAccounts, stateFile } from '../sessions/accounts'
import { test as base, spawnCli } from '../support/cli'

export { expect } from '@playwright/test'

export const fixture = (name) => join(packageRoot, 'e2e', 'run', 'fixtures', name)

export const test = base.extend({
  /** The session `work` is signed in to the site as ada. `/private` shows who asks, and notes the board at that moment. */
  work: async ({ yard, site, home }, use) => {
    addAccounts(site)
    await yard.post('templates', { name: 'ada', from: stateFile(home, site, 'ada') })
    await yard.post('sessions', { key: 'work', template: 'ada' })
    const visits = []
    site.route('/private', (request, response) => {
      const user = /user=(\w+)/.exec(request.headers.cookie ?? '')?.[1] ?? 'nobody'
      const page = `<!doctype html><title>${user}</title><h1>Hello ${user}</h1><script src="/seen?user=${user}"></script>`
      response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store' }).end(page)
    })
    site.route('/seen', async (_, response, url) => {
      // The request can reach the site before Chrome's report of the tab's address reaches the host.
      const { store } = yard.parts
      await until(store, () => [...store.state.tabs.values()].some((tab) => tab.url.endsWith('/private')), 20_000)
      const { tabs, owners } = await yard.state()
      const shown = tabs
        .filter((tab) => tab.url.endsWith('/private'))
        .map((tab) => owners.find(({ id }) => id === tab.owner))
      visits.push({ user: url.searchParams.get('user'), owners: shown })
      response.writeHead(200, { 'cache-control': 'no-store' }).end()
    })
    const start = (args, env = {}) =>
      spawnCli(home, ['run', '--key', 'work', ...args], { cwd: home, env: { SITE: site.url, HOME: home, ...env } })
    await use({
      url: `${site.url}/private`,
      visits,
      start,
      run: (args, env) => start(args, env).ended,
      /** All that a command could leave behind in the host. */
      async leftovers() {
        const { tabs, owners, clients, contexts, sessions } = await yard.state()
        const leases = sessions.flatMap((session) => session.leases)
        return [...tabs, ...owners.filter(({ parent }) => parent), ...clients, ...contexts, ...leases]
      },
    })
  },
})

/** A visit as ada, by the launch of a tool with this name. */
export const visitBy = (name) => ({ user: 'ada', owners: [{ name, parent: 'work' }] })
