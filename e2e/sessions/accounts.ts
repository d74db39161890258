import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { toData, withEntries } from '../../electron/logins/logins'
import { profileFolder } from '../../electron/sessions/folders'
import { RawClient } from '../support/raw-client'

/** Gives the site a sign-in at `/sign-in?user=`, with a session cookie that scripts cannot read, and `/me`, whose title is the user. */
export function addAccounts(site) {
  const page = (response, title, headers = {}) =>
    response
      .writeHead(200, { 'content-type': 'text/html', 'cache-control': 'no-store', ...headers })
      .end(`<title>${title}</title><input>`)
  site.route('/sign-in', (_, response, url) =>
    page(response, 'signed in', { 'set-cookie': `user=${url.searchParams.get('user')}; HttpOnly; Path=/` }),
  )
  site.route('/me', (request, response) =>
    page(response, /user=(\w+)/.exec(request.headers.cookie ?? '')?.[1] ?? 'nobody'),
  )
}

/** An expression for who the page's site takes the browser for. */
export const WHO = `fetch('/me').then((response) => response.text()).then((html) => /<title>(\\w+)/.exec(html)[1])`

/** A `storageState` file in which the user is signed in to the site, with a token in local storage. */
export function stateFile(folder, site, user) {
  const path = join(folder, `${user}.json`)
  const cookie = {
    name: 'user',
    value: user,
    domain: '127.0.0.1',
    path: '/',
    expires: -1,
    httpOnly: true,
    secure: false,
    sameSite: 'Lax',
  }
  const origins = [{ origin: site.url, localStorage: [{ name: 'token', value: `${user}-token` }] }]
  writeFileSync(path, JSON.stringify({ cookies: [cookie], origins }))
  return path
}

export async function sessionIn(doors, key) {
  return (await doors.state()).sessions.find((session) => session.key === key)
}

/** Makes the session, and gives its CDP URL. */
export async function sessionUrl(doors, key, request = {}) {
  return doors.url.replace('http', 'ws') + (await doors.post('sessions', { key, ...request })).path
}

/** A raw client on the session, which is made if it is new. */
export async function connectTo(doors, key, request = {}) {
  return RawClient.connect(await sessionUrl(doors, key, request))
}

export async function urlsOf(client) {
  const { targetInfos } = await client.send('Target.getTargets')
  return targetInfos.filter(({ type }) => type === 'page').map(({ url }) => url)
}

/** The value of an expression on the site, in a tab that is closed again. */
export async function onSite(client, site, expression) {
  const { targetId, sessionId } = await client.open(`${site.url}/visit`)
  const value = await client.evaluate(expression, sessionId)
  await client.send('Target.closeTarget', { targetId })
  await expect.poll(() => client.pageIds()).not.toContain(targetId)
  return value
}

/** What Tabyard has saved of a session's logins. `kind` is `backup` for one with a Chrome of its own. */
export function keptLogins(home, key, kind = 'jar') {
  const { entries } = JSON.parse(readFileSync(join(profileFolder(home, key), `logins-${kind}.json`), 'utf8'))
  return toData(withEntries(new Map(), entries))
}

/** An expression that runs one request on the store of the site's database. With `staysOpen`, the page keeps it open. */
export const inDatabase = (request, { version = 1, staysOpen = false } = {}) => `new Promise((resolve) => {
  const opening = indexedDB.open('auth', ${version})
  opening.onupgradeneeded = () => opening.result.createObjectStore('keys')
  opening.onsuccess = () => {
    const transaction = (window.database = opening.result).transaction('keys', 'readwrite')
    const step = transaction.objectStore('keys').${request}
    transaction.oncomplete = () => (${staysOpen} || opening.result.close(), resolve(step.result ?? null))
  }
})`

/**
 * Gives the site an `/app` whose script trades its token for a new one. A token that is used twice revokes the login.
 * The token is in a cookie, or with `inStorage` in local storage. `/enter` signs in. The page's title says how it went.
 */
export function addRotatingLogin(site, { inStorage = false } = {}) {
  const login = { token: 0, isRevoked: false }
  const issue = (response) =>
    response
      .writeHead(200, inStorage ? {} : { 'set-cookie': `token=${login.token}; HttpOnly; Path=/` })
      .end(`${login.token}`)
  site.route(
    '/issue',
    (_, response) => (Object.assign(login, { token: login.token + 1, isRevoked: false }), issue(response)),
  )
  site.route('/refresh', ({ headers }, response, url) => {
    const given = inStorage ? url.searchParams.get('token') : /token=(\d+)/.exec(headers.cookie ?? '')?.[1]
    login.isRevoked ||= given !== `${login.token++}`
    // As over a real network, so that pages that load together use the same token.
    setTimeout(() => (login.isRevoked ? response.writeHead(401).end() : issue(response)), 150)
  })
  const page = (path) => `<script>window.done = fetch(${path}, { cache: 'no-store' }).then(async (reply) => {
    if (reply.ok && ${inStorage}) localStorage.token = await reply.text()
    return (document.title = reply.ok ? 'in' : 'out')
  })</script>`
  site.file('/enter', 'text/html', page(`'/issue'`))
  site.file('/app', 'text/html', page(`'/refresh?token=' + localStorage.token`))
  return login
}
