// What an agent's work costs.
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { startPlainChrome } from '../support/plain-chrome'
import { interleave, printRatio, repeat, timed } from './compare'
import { chromePssMb } from './processes'
import { connectPlaywright, leanClient } from './rig'

const FORM =
  '<input><button onclick="out.textContent = document.querySelector(`input`).value">Send</button><p id=out></p>'
const TICKING = '<h1 id=out></h1><script>setInterval(() => (out.textContent = Date.now()), 500)</script>'

async function task(browser, url) {
  const page = await browser.contexts()[0].newPage()
  await page.goto(url)
  await page.fill('input', 'hello')
  await page.click('button')
  if ((await page.textContent('#out')) !== 'hello') throw new Error('The task went wrong.')
  await page.screenshot()
  await page.close()
}

/** A tab that stays, as other agents' would, so that no task pays for a new window. */
const keepWindow = async (url) => (await leanClient(url)).open()

/** With step pictures, without them and direct, in turns. */
async function compareWithDirect(host, measure, goal, rounds, { through, direct }) {
  const withPictures = (timelinePictures) => async () => {
    await host.control.request('PATCH', '/api/settings', { timelinePictures })
    return through()
  }
  const samples = await interleave(rounds, { on: withPictures(true), off: withPictures(false), direct })
  printRatio(measure, goal, samples.on, samples.direct)
  printRatio('… without step pictures', null, samples.off, samples.direct)
}

export const agentMeasures = {
  async task({ host, plain, site }) {
    const url = site.page(FORM)
    const tasks = async (keeper, endpoint) => {
      await keepWindow(keeper)
      const browser = await connectPlaywright(endpoint)
      return () => timed(() => task(browser, url))
    }
    const through = await tasks(host.cdp('keeper'), host.cdp('agent'))
    await compareWithDirect(host, 'a Playwright task (open, fill, click, read, screenshot)', 1.05, 31, {
      through,
      direct: await tasks(plain.ws, plain.ws),
    })
  },

  async connect({ host, plain, site }) {
    const url = site.page(FORM)
    const among50 = async (others, endpoint) => {
      const client = await leanClient(others)
      await repeat(50, () => client.send('Target.createTarget', { url }))
      return async () => {
        let browser
        const time = await timed(async () => (browser = await connectPlaywright(endpoint)))
        await browser.close()
        // The direct connection leaves its Chrome busy with 50 detaches.
        await delay(500)
        return time
      }
    }
    const { tabyard, direct } = await interleave(7, {
      tabyard: await among50(host.cdp('others'), host.cdp('agent')),
      direct: await among50(plain.ws, plain.ws),
    })
    printRatio('connect, when 50 tabs belong to others', 0.03, tabyard, direct)
  },

  async 'ten-agents'({ host, plain, site }) {
    const url = site.page(FORM)
    await Promise.all([host.cdp('keeper'), plain.ws].map(keepWindow))
    const agent = async (endpoint) => {
      const browser = await connectPlaywright(endpoint)
      await task(browser, url)
      await browser.close()
    }
    const ten = (endpoint) => () => timed(() => Promise.all([...Array(10).keys()].map((n) => agent(endpoint(n)))))
    await compareWithDirect(host, '10 agents at once, total time', 0.6, 9, {
      through: ten((n) => host.cdp(`agent-${n}`)),
      direct: ten(() => plain.ws),
    })
  },

  async isolate({ home, host, plain }) {
    await Promise.all([host.cdp('keeper'), plain.ws].map(keepWindow))
    const steps = async (connect, contextOf = (browser) => browser.contexts()[0]) => {
      let context
      const connected = await timed(async () => (context = await contextOf(await connect())))
      return { connected, ready: connected + (await timed(() => context.newPage())) }
    }
    // Memory is read once start-up work has died down.
    const settledMb = (folder) => delay(1000).then(() => chromePssMb(folder))
    const direct = await connectPlaywright(plain.ws)
    let count = 0
    const samples = await interleave(11, {
      async jar() {
        const before = await settledMb(home)
        const times = await steps(() => connectPlaywright(host.cdp(`jar-${count++}?isolate=1`)))
        return { ...times, mb: (await settledMb(home)) - before }
      },
      async chrome() {
        let launched
        const times = await steps(async () => connectPlaywright((launched = await startPlainChrome()).ws))
        const mb = await settledMb(launched.profile)
        await launched.close()
        return { ...times, mb }
      },
      // The limit: Chrome's own part, for a client that is connected already.
      async context() {
        await delay(1000)
        const times = await steps(
          () => direct,
          () => direct.newContext({ viewport: null }),
        )
        await delay(1000)
        return times
      },
    })
    const pick = (field, ...names) => names.map((name) => samples[name].map((sample) => sample[field]))
    printRatio('an `isolate` client connected, against launching a Chrome', 0.2, ...pick('connected', 'jar', 'chrome'))
    printRatio(
      '… with its first page, against a direct `newContext` and `newPage`',
      1.1,
      ...pick('ready', 'jar', 'context'),
    )
    printRatio('… memory (PSS), against a Chrome of its own', 0.25, ...pick('mb', 'jar', 'chrome'), 'MB')
  },

  async streaming({ host, site }) {
    const [url, ticking] = [site.page(FORM), site.page(TICKING)]
    const others = await host.raw('others')
    const tabs = await repeat(12, () => others.open(ticking))
    const browser = await host.playwright('agent')
    const tasks = () => timed(() => repeat(3, () => task(browser, url)))
    const { watched, unwatched } = await interleave(7, {
      unwatched: tasks,
      async watched() {
        const streams = tabs.map(({ targetId }) =>
          host.control.socket(`/api/tabs/${targetId}/stream?maxWidth=400&maxHeight=250&quality=65&maxFps=6`),
        )
        await Promise.all(
          streams.map((stream) => new Promise((resolve) => stream.on('message', (_, isFrame) => isFrame && resolve()))),
        )
        const time = await tasks()
        await Promise.all(streams.map((stream) => (stream.close(), once(stream, 'close'))))
        return time
      },
    })
    printRatio("an agent's task with 12 tiles streaming, against none", 1.15, watched, unwatched)
  },
}
