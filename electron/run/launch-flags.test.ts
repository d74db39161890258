import { expect, test } from 'vitest'
import { planLaunch } from './launch-flags'

const plan = (line) => planLaunch(line.split(' '), 'node')

test('a tool’s own flags are passed over, and the user’s are named without their values', () => {
  const { request, ignored } = plan(
    '--no-first-run --headless=new --user-data-dir=/tmp/puppeteer_dev_chrome_profile-x --remote-debugging-port=0 ' +
      '--disable-features=Translate,Mine --user-agent=secret about:blank',
  )
  expect(request).toMatchObject({ name: 'Puppeteer', urls: ['about:blank'], port: 0 })
  expect(ignored).toEqual(['--disable-features=Mine', '--user-agent'])
})

test('a profile of the user’s own is named', () =>
  expect(plan('--user-data-dir=/home/me/profile')).toMatchObject({
    request: { name: 'node', port: undefined },
    ignored: ['--user-data-dir'],
  }))

test.each([
  ['--no-startup-window', []],
  ['--headless', ['about:blank']],
  ['data:, localhost:3000/a example.test', ['data:,', 'http://localhost:3000/a', 'http://example.test']],
])('the first tabs of %s', (line, urls) => expect(plan(line).request.urls).toEqual(urls))

test('a proxy is followed, refused or named', () => {
  expect(plan('--proxy-server=a:1 -proxy-server=b:2 --proxy-bypass-list=c')).toMatchObject({
    request: { proxy: { proxyServer: 'b:2', proxyBypassList: 'c' } },
    ignored: [],
  })
  for (const flag of ['--proxy-pac-url=http://a/pac', '--proxy-auto-detect'])
    expect(() => plan(flag)).toThrow('refused')
  expect(plan('--no-proxy-server --proxy-bypass-list=*').ignored).toEqual(['--no-proxy-server', '--proxy-bypass-list'])
})
