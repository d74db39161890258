// What processes cost. The figures come from /proc, so they need Linux.
import { readdirSync, readFileSync } from 'node:fs'
import { processesNaming } from '../support/processes'

/** Empty for a process that has just ended. */
function read(path) {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return ''
  }
}

const sum = (values) => values.reduce((total, value) => total + value, 0)
const megabytes = (path, field) => Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(read(path))?.[1] ?? 0) / 1024

export const residentMb = (pid) => megabytes(`/proc/${pid}/status`, 'VmRSS')
export const pssMb = (pids) => sum(pids.map((pid) => megabytes(`/proc/${pid}/smaps_rollup`, 'Pss')))

/** Of all the processes of the Chrome whose profile is under this folder. */
export const chromePssMb = (folder) => pssMb(processesNaming(folder).map(({ pid }) => pid))

/** These processes and all that they started. */
export function withDescendants(roots) {
  const parents = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => [Number(pid), Number(/^PPid:\s+(\d+)/m.exec(read(`/proc/${pid}/status`))?.[1])])
  const family = new Set(roots)
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid)
  return [...family]
}

/** Time on a CPU so far, over all the process's threads. */
export function cpuMs(pid) {
  const tasks = readdirSync(`/proc/${pid}/task`)
  return sum(tasks.map((task) => (parseInt(read(`/proc/${pid}/task/${task}/schedstat`)) || 0) / 1e6))
}

/** The same for several processes, threads that have ended included, to the nearest 10 ms. */
export function totalCpuMs(pids) {
  const fields = pids.map((pid) => read(`/proc/${pid}/stat`).split(') ').at(-1).split(' '))
  return sum(fields.map((stat) => (Number(stat[11] ?? 0) + Number(stat[12] ?? 0)) * 10))
}

const KINDS = { host: /cli\.js\0serve/, router: /cli\.js\0mcp/, Playwright: /mcp-server\.js|mcp\/cli\.js/, Chrome: /./ }

/** The sum of a measure over these processes, by what each is. */
export function byKind(pids, measure) {
  const totals = Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, 0]))
  for (const [index, pid] of pids.entries()) {
    const kind = Object.keys(KINDS).find((name) => KINDS[name].test(read(`/proc/${pid}/cmdline`)))
    if (kind) totals[kind] += measure(pid, index)
  }
  return totals
}

/** The CPU time that these processes take during the work. */
export async function cpuByKind(pids, work) {
  const before = pids.map(cpuMs)
  await work()
  return byKind(pids, (pid, index) => Math.max(0, cpuMs(pid) - before[index]))
}
