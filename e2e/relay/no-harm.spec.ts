// One client never harms another.
import { expect, test } from '../support/fixtures'

const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }

test('spinning, crashed and dialog-blocked tabs hang no connect, and are announced once they answer', async ({
  yard,
}) => {
  const spoiler = await yard.raw('spoiler')
  const spoil = async (status, method, params) => {
    const { targetId, sessionId } = await spoiler.open()
    await spoiler.send('Runtime.enable', {}, sessionId)
    spoiler.send(method, params, sessionId).catch(() => {})
    if (status) await expect.poll(async () => (await yard.tab(targetId)).status).toBe(status)
    else await spoiler.event('Runtime.consoleAPICalled')
    return targetId
  }
  const tabs = [
    await spoil('dialog', 'Runtime.evaluate', { expression: 'alert(1)' }),
    await spoil('crashed', 'Page.crash'),
    await spoil(null, 'Runtime.evaluate', { expression: 'console.log("spinning"); for (;;);' }),
  ]
  const early = await yard.playwright('early')
  await spoiler.close()
  const [late, puppeteer] = await Promise.all([yard.playwright('late'), yard.puppeteer('puppeteer')])
  const counts = async () => [
    early.contexts()[0].pages().length,
    late.contexts()[0].pages().length,
    (await puppeteer.pages()).length,
  ]
  expect(await counts()).toEqual([0, 0, 0])
  await expect
    .poll(async () => (await yard.state()).tabs.map(({ status }) => status))
    .toEqual(['dialog', 'crashed', 'unresponsive'])

  for (const tab of tabs) await yard.post(`tabs/${tab}/unblock`)
  await expect.poll(counts).toEqual([3, 3, 3])
})

test('a tab that freezes while a client is setting it up is taken back until it answers', async ({ yard }) => {
  const opener = await yard.raw('opener')
  const { targetId } = await opener.open()
  await opener.close()
  const client = await yard.raw('newcomer')
  await client.send('Target.setAutoAttach', AUTO_ATTACH)
  const { sessionId } = await client.event('Target.attachedToTarget')
  const freeze = { source: 'for (;;);', runImmediately: true }
  await expect(client.send('Page.addScriptToEvaluateOnNewDocument', freeze, sessionId)).rejects.toThrow('Target closed')
  await yard.post(`tabs/${targetId}/unblock`)
  await client.event('Target.attachedToTarget', (event) => event.sessionId !== sessionId)
})

test('a client that never resumes or answers stalls only itself, and only until it leaves', async ({ yard, site }) => {
  const staller = await yard.raw('staller')
  const intercepted = await staller.open(site.page(''))
  await staller.send('Fetch.enable', {}, intercepted.sessionId)
  await staller.evaluate('void fetch("/x").then(() => (document.title = "answered"))', intercepted.sessionId)
  await staller.event('Fetch.requestPaused')
  await staller.send('Target.setAutoAttach', AUTO_ATTACH)
  const { targetId } = await staller.send('Target.createTarget', { url: site.page('<title>resumed</title>') })
  expect(
    await staller.event('Target.attachedToTarget', ({ targetInfo }) => targetInfo.targetId === targetId),
  ).toMatchObject({ waitingForDebugger: true })

  const other = await yard.raw('other')
  const { sessionId } = await other.open(site.page(''))
  expect(await other.evaluate('fetch("/x").then((response) => response.status)', sessionId)).toBe(200)

  await staller.close()
  await expect.poll(() => other.pageIds()).toHaveLength(3)
  for (const [tab, title] of [
    [intercepted.targetId, 'answered'],
    [targetId, 'resumed'],
  ]) {
    const session = await other.attach(tab)
    await expect.poll(() => other.evaluate('document.title', session)).toBe(title)
  }
})

test('a library that only sees a tab neither hears of its dialog nor answers it', async ({ yard }) => {
  const opener = await yard.raw('opener')
  const { targetId } = await opener.open()
  await opener.close()
  const bystander = await yard.raw('bystander')
  await expect.poll(() => bystander.pageIds()).toEqual([targetId])
  const session = await bystander.attach(targetId)
  await bystander.send('Page.enable', {}, session)
  await expect(bystander.send('Page.handleJavaScriptDialog', { accept: true }, session)).rejects.toThrow('No dialog')
  yard.parts.openBrowsers
    .tab(targetId)
    .session.send('Runtime.evaluate', { expression: 'alert(1)' })
    .catch(() => {})
  await bystander.event('Target.detachedFromTarget')
  expect(bystander.events('Page.javascriptDialogOpening')).toEqual([])
  expect(await yard.tab(targetId)).toMatchObject({ owner: null, status: 'dialog' })
})

test('browser-wide commands are refused with a remedy where the browser is shared', async ({ yard, site }) => {
  const client = await yard.raw('agent')
  const { sessionId } = await client.open()
  for (const method of [
    'Fetch.enable',
    'Tracing.start',
    'Browser.crash',
    'Browser.crashGpuProcess',
    'Browser.madeUpNextYear',
  ]) {
    await expect(client.send(method)).rejects.toThrow('tabyard cdp <key> --ensure')
  }
  for (const method of ['Browser.crash', 'Target.madeUpNextYear', 'Extensions.loadUnpacked']) {
    await expect(client.send(method, {}, sessionId)).rejects.toThrow('tabyard cdp <key> --ensure')
  }
  const grant = { permissions: ['geolocation'] }
  await expect(client.send('Browser.grantPermissions', grant)).rejects.toThrow('?isolate=1')

  const isolated = await yard.raw('isolated?isolate=1')
  await isolated.send('Browser.grantPermissions', grant)
  const permission = async (who) =>
    who.evaluate(
      'navigator.permissions.query({ name: "geolocation" }).then(({ state }) => state)',
      (await who.open(site.page(''))).sessionId,
    )
  expect([await permission(isolated), await permission(client)]).toEqual(['granted', 'prompt'])
})

test('a window is resized only by the owner of all its tabs', async ({ yard }) => {
  const [a, b] = await Promise.all([yard.raw('a'), yard.raw('b')])
  const { windowId } = await a.send('Browser.getWindowForTarget', await a.open())
  const resize = async (client, width) => {
    await client.send('Browser.setWindowBounds', { windowId, bounds: { width } })
    return (await a.send('Browser.getWindowBounds', { windowId })).bounds.width
  }
  expect([await resize(a, 700), await resize(b, 710)]).toEqual([700, 700])
  await b.open()
  expect([await resize(a, 720), await resize(b, 730)]).toEqual([700, 700])
})

test('a service worker is shown only to owners of tabs of its origin, and nobody keeps it paused', async ({
  yard,
  site,
}) => {
  site.file('/sw.js', 'text/javascript', '')
  const [user, stranger] = await Promise.all([yard.raw('user'), yard.raw('stranger')])
  await Promise.all([user, stranger].map((client) => client.send('Target.setDiscoverTargets', { discover: true })))
  await stranger.open(site.page('', { crossSite: true }))
  const { sessionId } = await user.open(site.page(''))
  await user.send('Target.setAutoAttach', AUTO_ATTACH, sessionId)
  await user.evaluate(
    'navigator.serviceWorker.register("/sw.js").then(() => navigator.serviceWorker.ready).then(() => 1)',
    sessionId,
  )
  const { targetInfo } = await user.event(
    'Target.targetCreated',
    ({ targetInfo }) => targetInfo.type === 'service_worker',
  )
  await expect(stranger.attach(targetInfo.targetId)).rejects.toThrow('No target with given id found')
  expect(JSON.stringify(stranger.events('Target.targetCreated'))).not.toContain('sw.js')

  await stranger.open(site.page(''))
  await stranger.event('Target.targetCreated', (event) => event.targetInfo.targetId === targetInfo.targetId)
})
