// What one CDP message costs.
import { chromium } from 'playwright-core'
import puppeteer from 'puppeteer-core'
import { startPerson } from '../support/extension'
import { interleave, median, printRatio, quantile, repeat, timed } from './compare'
import { cpuMs } from './processes'
import { leanClient, startScript, withRig } from './rig'

async function evaluator(url) {
  const client = await leanClient(url)
  const { sessionId } = await client.open()
  return (expression) => timed(() => client.send('Runtime.evaluate', { expression }, sessionId))
}

async function threeWays({ host, plain, forwarder }, rounds, sample) {
  const [tabyard, direct, bare] = await Promise.all([host.cdp('bench'), plain.ws, await forwarder()].map(evaluator))
  return interleave(rounds, { tabyard: () => sample(tabyard), direct: () => sample(direct), bare: () => sample(bare) })
}

const smallCommands = async (evaluate) => median(await repeat(500, () => evaluate('1')))
const largeResult = (evaluate) => evaluate('"x".repeat(20e6)')

/** As they ship: Playwright offers compression, and Puppeteer does not. */
const LIBRARIES = {
  Playwright: { goal: 1.1, newPage: async (url) => (await chromium.connectOverCDP(url)).contexts()[0].newPage() },
  Puppeteer: { goal: 1.25, newPage: async (url) => (await puppeteer.connect({ browserWSEndpoint: url })).newPage() },
}

export const messageMeasures = {
  async 'round-trip'(rig) {
    const { tabyard, direct, bare } = await threeWays(rig, 21, smallCommands)
    printRatio('round trip of a small command', 1.5, tabyard, direct)
    printRatio('… against the bare forwarder', null, tabyard, bare)
  },

  async evaluate({ host, plain, forwarder }) {
    for (const [name, { goal, newPage }] of Object.entries(LIBRARIES)) {
      const sampler = async (url) => {
        const page = await newPage(url)
        return () => smallCommands((expression) => timed(() => page.evaluate(expression)))
      }
      const { tabyard, direct, bare } = await interleave(11, {
        tabyard: await sampler(host.cdp(name)),
        direct: await sampler(plain.ws),
        bare: await sampler(await forwarder()),
      })
      printRatio(`${name}'s \`page.evaluate\``, goal, tabyard, direct)
      printRatio('… against the bare forwarder', null, tabyard, bare)
    }
  },

  async extension({ host, plain, bareExtension }) {
    const person = await (await startPerson(host)).pair()
    const [ours, theirs] = await Promise.all([host.cdp('bench'), plain.ws].map(evaluator))
    const client = await leanClient(await bareExtension())
    const limit = (expression) => timed(() => client.send('Runtime.evaluate', { expression }))
    for (const [measure, goal, rounds, sample] of [
      ['a small command through the extension', 2.8, 11, smallCommands],
      ['a 20 MB result through the extension', 1.6, 7, largeResult],
    ]) {
      const { tabyard, direct, bare } = await interleave(rounds, {
        tabyard: () => sample(ours),
        direct: () => sample(theirs),
        bare: () => sample(limit),
      })
      printRatio(measure, goal, tabyard, direct)
      printRatio('… against the bare extension', null, tabyard, bare)
    }
    await person.close()
  },

  async 'large-result'(rig) {
    const { tabyard, direct, bare } = await threeWays(rig, 11, largeResult)
    printRatio('a 20 MB result', 0.9, tabyard, direct)
    printRatio('… against the bare forwarder', null, tabyard, bare)
  },

  async 'tail-latency'({ host, plain }) {
    const under = async (own, pullers) => {
      const evaluate = await evaluator(own)
      return async () => {
        const puller = await startScript('puller.mjs', [pullers])
        // Sent on a clock, not in turn: a client that waits for each reply would sample a stall only once.
        const calls = await repeat(400, async () => [
          evaluate('1'),
          await new Promise((resolve) => setTimeout(resolve, 5)),
        ])
        const times = await Promise.all(calls.map(([time]) => time))
        await puller.stop()
        return quantile(times, 0.99)
      }
    }
    const { tabyard, direct } = await interleave(5, {
      tabyard: await under(host.cdp('small'), host.cdp('large')),
      direct: await under(plain.ws, plain.ws),
    })
    printRatio("a small command's p99 while another client pulls 20 MB results", 1, tabyard, direct)
  },

  async scale(large) {
    const crowd = async ({ host }, size) => {
      const clients = await repeat(size, (n) => evaluator(host.cdp(`client-${n}?offers=none`)))
      return async () => {
        const before = cpuMs(host.pid)
        await repeat(2000, (n) => clients[n % size]('1'))
        return ((cpuMs(host.pid) - before) / 2000) * 1000
      }
    }
    await withRig(async (small) => {
      const { many, few } = await interleave(7, { many: await crowd(large, 200), few: await crowd(small, 20) })
      printRatio('host CPU per command with 200 clients and tabs, against 20', 1.2, many, few, 'µs')
    })
  },
}
