// Real Vite servers in git worktrees, with React, Vue and Svelte.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test as base } from '../support/mcp'
import { freePort, makeRepository, servers, writeFiles } from './repository'

const modules = join(process.env.VITE_FOLDER, 'node_modules')
const test = base.extend({ servers })

/** The app is in a folder of the repository, as in a monorepo. */
const FILES = {
  'web/package.json': '{"type": "module"}',
  'web/vite.config.js': `import react from '@vitejs/plugin-react'
import vue from '@vitejs/plugin-vue'
import { svelte } from '@sveltejs/vite-plugin-svelte'
const whoAmI = (request, response) => response.end(/user=(\\w+)/.exec(request.headers.cookie)?.[1] ?? 'nobody')
export default {
  cacheDir: '../.cache/node_modules',
  plugins: [react(), vue(), svelte(), { name: 'me', configureServer: (server) => void server.middlewares.use('/me', whoAmI) }],
}`,
  'web/index.html': `<!doctype html><title>Shop</title><div id="react"></div><div id="vue"></div><div id="svelte"></div>
<button id="plain">Plain</button><script type="module" src="/src/main.jsx"></script>`,
  'web/src/main.jsx': `import { createRoot } from 'react-dom/client'
import { createApp } from 'vue'
import { mount } from 'svelte'
import { Cart } from './Cart.jsx'
import Prices from './Prices.vue'
import Search from './Search.svelte'
createRoot(document.querySelector('#react')).render(<Cart />)
createApp(Prices).mount('#vue')
mount(Search, { target: document.querySelector('#svelte') })`,
  'web/src/Cart.jsx': `import { useState } from 'react'

export function Cart() {
  const [count, setCount] = useState(0)
  return (
    <section>
      <h1>main</h1>
      <button id="add" onClick={() => setCount(count + 1)}>
        Add {count}
      </button>
    </section>
  )
}`,
  'web/src/Prices.vue': `<script setup>
import Card from './Card.vue'
const [low, high] = ['Low', 'High']
</script>

<template>
  <div class="prices">
    <button>{{ low }}</button>
    <button>{{ high }}</button>
    <Card>
      <button v-for="n in 2" :key="n" class="plan">Plan {{ n }}</button>
    </Card>
  </div>
</template>`,
  'web/src/Card.vue': `<template>
  <article>
    <slot />
    <button>Close &amp; go</button>
  </article>
</template>`,
  'web/src/Search.svelte': `<script>
  let query = $state('')
</script>

<form>
  <input bind:value={query} />
  <button type="button">Find {query}</button>
</form>`,
}

function startVite(servers, tree, port) {
  symlinkSync(modules, join(tree, 'web', 'node_modules'))
  return servers(join(tree, 'web'), ['node_modules/vite/bin/vite.js', '--port', String(port)])
}

const heading = (agent) => agent.evaluate(`document.querySelector('h1')?.textContent ?? null`)
const edit = (path, from, to) => writeFileSync(path, readFileSync(path, 'utf8').replace(from, to))

test('three agents open one address, and each has its own branch, signed in and hot-reloading', async ({
  yard,
  home,
  mcp,
  servers,
}) => {
  const port = await freePort()
  const origin = `http://localhost:${port}`
  const { root, add } = makeRepository(join(home, 'code', 'shop'), FILES)
  const trees = { main: root, cart: add('cart'), search: add('search', join(root, '.worktrees', 'search')) }
  const cookies = [{ name: 'user', value: 'ada', domain: 'localhost', httpOnly: true }]
  writeFiles(home, {
    'ada.json': JSON.stringify({ cookies, origins: [{ origin, localStorage: [{ name: 'token', value: 't' }] }] }),
  })
  await yard.post('templates', { name: 'ada', from: join(home, 'ada.json') })
  await yard.control.request('PATCH', '/api/settings', { ownPorts: [port], defaultTemplate: 'ada' })

  const agents = {}
  const ports = []
  for (const [branch, tree] of Object.entries(trees)) {
    edit(join(tree, 'web/src/Cart.jsx'), '>main<', `>${branch}<`)
    // Each asks for the same port, and Vite moves on to the next free one.
    ports.push((await startVite(servers, tree, port)).port)
    const agent = (agents[branch] = await mcp(['--key', branch], { cwd: tree }))
    await agent.open(origin)
    await expect.poll(() => heading(agent), { timeout: 60_000 }).toBe(branch)
    const seen = `Promise.all([origin, localStorage.token, fetch('/me').then((response) => response.text())])`
    expect(await agent.evaluate(seen)).toEqual([origin, 't', 'ada'])
    await agent.evaluate('(window.isKept = true)')
  }
  expect([ports[0], new Set(ports).size]).toEqual([port, 3])

  edit(join(trees.cart, 'web/src/Cart.jsx'), '>cart<', '>cart, edited<')
  await expect.poll(() => heading(agents.cart)).toBe('cart, edited')
  expect(await Promise.all([agents.main, agents.search].map(heading))).toEqual(['main', 'search'])
  for (const agent of Object.values(agents)) expect(await agent.evaluate('window.isKept')).toBe(true)
})

test('pointing at a button names its component, file and line in each framework', async ({
  serve,
  home,
  mcp,
  servers,
}) => {
  // The built host, as it has another build of Vue's parser than the source.
  const yard = await serve()
  const tree = makeRepository(join(home, 'code', 'shop'), FILES).add('cart')
  const { port } = await startVite(servers, tree, await freePort())
  const agent = await mcp(['--key', 'k'], { cwd: tree })
  await agent.open(`http://localhost:${port}/`)
  await expect.poll(() => heading(agent), { timeout: 60_000 }).toBe('main')

  const pointAt = async (text) => {
    const point =
      await agent.evaluate(`(({ x, y, width, height }) => ({ x: (x + width / 2) / innerWidth, y: (y + height / 2) / innerHeight }))(
      [...document.querySelectorAll('button')].find((each) => each.textContent.startsWith('${text}')).getBoundingClientRect())`)
    await yard.post('owners/k/message', { text: 'this one', point })
    const { url, source } = JSON.parse(
      /no instruction: (.*)/.exec(await agent.call('browser_tabs', { action: 'list' }))[1],
    )
    expect(url).toBe(`http://localhost:${port}/`)
    return source && `${source.component} ${source.file}:${source.line}`
  }
  expect(await pointAt('Add')).toBe('Cart web/src/Cart.jsx:8')
  expect(await pointAt('Low')).toBe('Prices web/src/Prices.vue:8')
  expect(await pointAt('High')).toBe('Prices web/src/Prices.vue:9')
  expect(await pointAt('Plan 2')).toBe('Prices web/src/Prices.vue:11')
  expect(await pointAt('Close')).toBe('Card web/src/Card.vue:4')
  expect(await pointAt('Find')).toBe('Search web/src/Search.svelte:7')
  expect(await pointAt('Plain')).toBeUndefined()

  edit(join(tree, 'web/src/Cart.jsx'), '<h1>main</h1>', '<h1>moved</h1>\n\n')
  await expect.poll(() => heading(agent)).toBe('moved')
  expect(await pointAt('Add')).toBe('Cart web/src/Cart.jsx:10')
})

const FIELDS = {
  'Prices.vue': `<script setup>
import { reactive } from 'vue'
const held = reactive({ gift: false, size: 'S', speed: 'slow', news: false })
</script>
<template><form>
  <input type="checkbox" v-model="held.gift" /><select v-model="held.size"><option>S</option><option>L</option></select>
  <input type="radio" value="slow" v-model="held.speed" /><input type="radio" value="fast" v-model="held.speed" />
  <input type="checkbox" :checked="held.news" @change="held.news = $event.target.checked" />
  <button>{{ Object.values(held).join() }}</button>
</form></template>`,
  'Search.svelte': `<script>let held = $state({ gift: false, size: 'S', speed: 'slow', news: false })</script>
<form>
  <input type="checkbox" bind:checked={held.gift} /><select bind:value={held.size}><option>S</option><option>L</option></select>
  <input type="radio" value="slow" bind:group={held.speed} /><input type="radio" value="fast" bind:group={held.speed} />
  <input type="checkbox" bind:checked={held.news} />
  <button>{Object.values(held).join()}</button>
</form>`,
}

test('Vue and Svelte hold their ticks and choices again after a stop', async ({ serve, home, mcp, servers }) => {
  const yard = await serve()
  const { root } = makeRepository(join(home, 'code', 'shop'), FILES)
  writeFiles(join(root, 'web', 'src'), FIELDS)
  const { port } = await startVite(servers, root, await freePort())
  const agent = await mcp(['--key', 'k'], { cwd: root })
  await agent.open(`http://localhost:${port}/`)
  await expect.poll(() => heading(agent), { timeout: 60_000 }).toBe('main')
  await agent.call('browser_run_code_unsafe', {
    code: `async (page) => {
      for (const box of await page.locator('[type=checkbox], [value=fast]').all()) await box.check()
      for (const list of await page.locator('select').all()) await list.selectOption('L')
    }`,
  })
  await yard.post('sessions/k/stop')
  const held = () => agent.evaluate(`[...document.querySelectorAll('form button')].map((each) => each.textContent)`)
  await expect.poll(held).toEqual(['true,L,fast,true', 'true,L,fast,true'])
})
