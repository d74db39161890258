// `npm run bench:tasks [-- <rounds>]` prints what the same tasks cost a scripted agent with each server.
import { startServe } from '../../support/cli'
import { interleave, median, printHeader, printRatio, timed } from '../compare'
import { withBareRig } from '../rig'
import { perform } from './agent'
import { startGitea } from './gitea'
import { SERVERS } from './servers'
import { giteaTasks, pageTasks } from './tasks'

const row = (...cells) => console.log(`| ${cells.join(' | ')} |`)
const total = (costs, field) => Object.values(costs).reduce((sum, cost) => sum + cost[field], 0)
const whole = (value) => Math.round(value).toLocaleString('en')

function print(samples) {
  const names = Object.keys(samples)
  const [tabyard, bare] = Object.values(samples)
  row('server', 'calls', 'characters', 'seconds')
  row(...Array(4).fill('---'))
  for (const name of names) {
    const [calls, characters, ms] = ['calls', 'characters', 'ms'].map((field) =>
      median(samples[name].map((costs) => total(costs, field))),
    )
    row(name, calls, whole(characters), (ms / 1000).toFixed(1))
  }
  console.log()
  row('calls, characters', ...names)
  row(...Array(names.length + 1).fill('---'))
  for (const task of Object.keys(tabyard[0]))
    row(
      task,
      ...names
        .map((name) => samples[name].at(-1)[task])
        .map(({ calls, characters }) => `${calls}, ${whole(characters)}`),
    )
  console.log()
  printHeader()
  for (const [measure, field, goal, unit] of [
    ['calls', 'calls', 0.65, 'calls'],
    ['characters of results', 'characters', 0.4, 'characters'],
    ['time, with no model', 'ms', 1, 'ms'],
  ])
    printRatio(measure, goal, ...[tabyard, bare].map((rounds) => rounds.map((costs) => total(costs, field))), unit)
}

async function measure({ home, site }) {
  const gitea = await startGitea(home)
  const host = await startServe(home)
  const [ofPages, serversByName] = [pageTasks(site), {}]
  const sample = (name) => async () => {
    const costs = {}
    for (const [task, steps] of Object.entries({ ...ofPages, ...giteaTasks(await gitea.fresh()) })) {
      const ms = await timed(async () => {
        costs[task] = await perform(serversByName[name], steps).catch((error) => {
          throw new Error(`${name} failed at "${task}"`, { cause: error })
        })
      })
      costs[task].ms = ms
    }
    // The page of the last task must not cost the next server any CPU.
    await serversByName[name].open('about:blank')
    return costs
  }
  try {
    const names = Object.keys(SERVERS).filter((name) => name.match(process.argv[3] ?? ''))
    for (const name of names) await (serversByName[name] = await SERVERS[name](home)).open(site.url)
    print(
      await interleave(Number(process.argv[2] ?? 3), Object.fromEntries(names.map((name) => [name, sample(name)])), {
        warmsUp: false,
      }),
    )
  } finally {
    await Promise.allSettled(Object.values(serversByName).map((server) => server.close()))
    await Promise.all([host.stop(), gitea.stop()])
  }
}

withBareRig(measure).catch((error) => {
  console.error(error)
  process.exit(1)
})
