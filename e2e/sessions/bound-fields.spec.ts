// A restored field shows only what its app holds.
import { join } from 'node:path'
import { build } from 'vite'
import { expect, test } from '../support/mcp'

const PLAIN = `<form><select name=plain onchange="fetch('/plain', { method: 'POST' })"><option>a<option>b</select><button>Go</button></form>`

async function bundle() {
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'silent',
    define: { 'process.env.NODE_ENV': '"production"' },
    build: { write: false, lib: { entry: join(__dirname, 'order-form.ts'), formats: ['iife'], name: 'order' } },
  })
  return output[0].code
}

for (const place of ['page', 'frame']) {
  test(`React in a ${place} gets its form's ticks and choices back, and no action is repeated`, async ({
    yard,
    site,
    mcp,
  }) => {
    const posts = []
    site.server.on('request', ({ method, url }) => method === 'POST' && posts.push(url))
    site.file('/order.js', 'text/javascript', await bundle())
    const app = site.page(`${PLAIN}<div id=app></div><script src=/order.js></script>`)
    const agent = await mcp(['--key', 'k'])
    await agent.open(place === 'page' ? app : site.page(`<iframe src="${app}" width=800 height=400></iframe>`))
    await agent.call('browser_run_code_unsafe', {
      code: `async (page) => {
        const app = page.frames().at(-1)
        for (const box of ['name=gift', 'name=news', 'value=fast', 'name=isPublic']) await app.click('[' + box + ']')
        await app.selectOption('[name=size]', 'L')
        await app.selectOption('[name=plain]', 'b')
        await app.fill('[name=note]', 'For Ada')
      }`,
    })
    await expect.poll(() => posts.toSorted()).toEqual(['/plain', '/publish'])
    await yard.post('sessions/k/stop')

    expect(await agent.call('browser_snapshot')).toContain('lost the tick or choice in 1 field')
    const [held, shown] = await agent.evaluate(`(({ held, document }) => [
      held(),
      [...document.querySelectorAll(':checked')].map(({ name, value }) => name || value),
    ])(frames[0] ?? window)`)
    expect(held).toEqual({ gift: true, news: false, size: 'L', speed: 'fast', note: 'For Ada', isPublic: false })
    expect(shown).toEqual(['b', 'gift', 'L', 'speed'])
    expect(posts).toHaveLength(2)
  })
}
