import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import type { BrowserUsage } from '../../shared/watch'
import type { Browser } from './browser'

const TIMEOUT_MS = 3000
/** Over less time than this, one tick of the processor's clock would look like a load. */
const SHORTEST_SAMPLE_MS = 500

const run = (program: string, args: string[]): Promise<string> =>
  promisify(execFile)(program, args, { windowsHide: true }).then(
    ({ stdout }) => stdout,
    () => '',
  )

/** Chrome's processes share much, so each one's proportional share is counted where Linux tells it. */
async function linuxKilobytes(pid: number): Promise<number> {
  const read = (name: string): Promise<string> => readFile(`/proc/${pid}/${name}`, 'utf8')
  const text = await read('smaps_rollup').catch(() => read('status').catch(() => ''))
  return Number(/^(?:Pss|VmRSS):\s*(\d+)/m.exec(text)?.[1] ?? 0)
}

async function kilobytesOf(pids: number[]): Promise<number[]> {
  if (process.platform === 'linux') return Promise.all(pids.map(linuxKilobytes))
  if (process.platform !== 'win32') return (await run('ps', ['-o', 'rss=', '-p', pids.join()])).split('\n').map(Number)
  const rows = (await run('tasklist', ['/fo', 'csv', '/nh'])).split('\n').map((line) => line.split('","'))
  return rows.filter(([, pid]) => pids.includes(Number(pid))).map((row) => Number(row.at(-1)?.replace(/\D/g, '')))
}

interface Sample {
  at: number
  cpuSecondsByPid: Map<number, number>
  usage?: BrowserUsage
}

const samples = new WeakMap<Browser, Sample>()

/** What a browser on this machine uses. It is measured only when asked. */
export async function usageOf(browser: Browser, startedAt: number): Promise<BrowserUsage> {
  const last: Sample = samples.get(browser) ?? { at: startedAt, cpuSecondsByPid: new Map() }
  if (last.usage && Math.abs(Date.now() - last.at) < SHORTEST_SAMPLE_MS) return last.usage
  const { processInfo } = await browser.root.send('SystemInfo.getProcessInfo', undefined, TIMEOUT_MS)
  const at = Date.now()
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)
  const seconds = sum(processInfo.map(({ id, cpuTime }) => Math.max(0, cpuTime - (last.cpuSecondsByPid.get(id) ?? 0))))
  const usage = {
    memoryBytes: sum(await kilobytesOf(processInfo.map(({ id }) => id))) * 1024,
    cpuPercent: Math.round((seconds * 1e6) / Math.max(SHORTEST_SAMPLE_MS, at - last.at)) / 10,
  }
  samples.set(browser, { at, usage, cpuSecondsByPid: new Map(processInfo.map(({ id, cpuTime }) => [id, cpuTime])) })
  return usage
}
