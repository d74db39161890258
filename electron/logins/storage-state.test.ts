import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { toData } from './logins'
import { isOfSites, isOriginOfSites, siteNames } from './sites'
import { asStorageState, readLoginsFile } from './storage-state'

function read(content) {
  const path = join(tempFolder(), 'state.json')
  writeFileSync(path, content)
  return readLoginsFile(path)
}

const cookie = {
  name: 'user',
  value: 'zoë',
  domain: '.a.test',
  path: '/',
  expires: -1,
  httpOnly: true,
  secure: true,
  sameSite: 'None',
}
const state = {
  cookies: [cookie, { ...cookie, partitionKey: 'https://b.test', _crHasCrossSiteAncestor: false }],
  origins: [{ origin: 'https://a.test', localStorage: [{ name: 'k', value: 'v' }] }],
}
const text = JSON.stringify(state, null, 2)

test.each([
  ['as Playwright writes it', text],
  ['with a byte order mark and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['with a comment and a trailing comma', text.replace(/\n}$/, ', // edited\n}')],
])('a file %s comes back out unchanged', (_, content) => expect(asStorageState(read(content))).toEqual(state))

test.each([
  [text.slice(0, 60), /not valid JSON at line \d/],
  [Buffer.from(text, 'latin1'), /not UTF-8/],
  ['{"name": "a package"}', /expected "cookies" or "origins"/],
  [JSON.stringify({ cookies: [{ ...cookie, expires: 1790000000000 }] }), /cookies\[0\]\.expires: .*not milliseconds/],
])('a wrong file is refused with the cause (%#)', (content, cause) => expect(() => read(content)).toThrow(cause))

test('a site takes its subdomains and the cookies that are sent to it, and no lookalike', () => {
  const domains = ['app.a.test', 'x.app.a.test', '.a.test', 'a.test', 'other.a.test', 'myapp.a.test']
  const sites = siteNames(['HTTPS://App.a.test:8443/login, *.b.test'])
  expect(domains.filter((domain) => isOfSites(domain, sites))).toEqual(domains.slice(0, 3))
  const origins = ['https://app.a.test:8443', 'http://x.b.test:1', 'https://app.a.test', 'https://app.a.test:443']
  expect(origins.filter((origin) => isOriginOfSites(origin, sites))).toEqual(origins.slice(0, 2))
})

test.each([
  ['a storageState file', (cookies) => ({ cookies })],
  ['a list', (cookies) => cookies],
])('in %s, an expiry of 0 is a session cookie, and sameSite has any letter case', (_, wrap) => {
  const cookies = ['lax', 'STRICT', 'no_restriction'].map((sameSite) => ({
    ...cookie,
    name: sameSite,
    sameSite,
    expires: 0,
  }))
  expect(toData(read(JSON.stringify(wrap(cookies)))).cookies).toMatchObject(
    ['Lax', 'Strict', 'None'].map((sameSite) => ({ sameSite, expires: -1 })),
  )
})

const NETSCAPE = [
  '# Netscape HTTP Cookie File',
  '',
  '#HttpOnly_.a.test\tTRUE\t/\tTRUE\t4102444800\tuser\tzoë',
  'b.test\tFALSE\t/app\tFALSE\t0\tempty\t',
].join('\n')
const EXPORTED = [
  { name: 'user', value: 'zoë', domain: '.a.test', path: '/', expires: 4102444800, httpOnly: true, secure: true },
  { name: 'empty', value: '', domain: 'b.test', path: '/app', expires: -1, httpOnly: false, secure: false },
]
const asExtension = ({ expires, domain, ...rest }) => ({
  ...rest,
  ...(expires < 0 ? { session: true } : { expirationDate: expires }),
  domain: domain.replace(/^\./, ''),
  hostOnly: !domain.startsWith('.'),
  sameSite: 'unspecified',
  storeId: null,
})

test.each([
  ['a cookies.txt', NETSCAPE],
  ['a cookies.txt from Windows', `\ufeff${NETSCAPE.replaceAll('\n', '\r\n')}\r\n`],
  ['a cookies.txt with no header and a trimmed last tab', NETSCAPE.slice(NETSCAPE.indexOf('#Http')).trim()],
  ["an extension's array", JSON.stringify(EXPORTED.map(asExtension))],
  ["Puppeteer's array", JSON.stringify(EXPORTED)],
])('%s gives its cookies', (_, content) => expect(toData(read(content))).toEqual({ cookies: EXPORTED, origins: [] }))

test.each([
  [NETSCAPE.replaceAll('\t', ' '), /cookies\.txt: line 3 does not have seven fields/],
  [NETSCAPE.replace('4102444800', '4102444800000'), /line 3, expiry: .*not milliseconds/],
  [NETSCAPE.replace('FALSE', 'no'), /line 4, subdomains: expected TRUE or FALSE/],
  ['[{"name": "a", "value": "zoë"}]', /list of cookies: \[0\]\.domain/],
])('wrong cookies are refused with the place, and no value (%#)', (content, cause) => {
  expect(() => read(content)).toThrow(cause)
  expect(() => read(content)).not.toThrow('zoë')
})
