export function quantile(values, q) {
  const sorted = values.toSorted((a, b) => a - b)
  const at = (sorted.length - 1) * q
  return sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1)
}

export const median = (values) => quantile(values, 0.5)

export async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

export async function repeat(count, sample) {
  const values = []
  for (let n = 0; n < count; n++) values.push(await sample(n))
  return values
}

/** Samples each variant once a round, in an order that rotates, after one round of warming up unless each sample starts afresh. */
export async function interleave(rounds, variants, { warmsUp = true } = {}) {
  const names = Object.keys(variants)
  const samples = Object.fromEntries(names.map((name) => [name, []]))
  for (let round = warmsUp ? 0 : 1; round <= rounds; round++) {
    for (const offset of names.keys()) {
      const name = names[(round + offset) % names.length]
      const value = await variants[name]()
      if (round > 0) samples[name].push(value)
    }
  }
  return samples
}

const figure = (value) => String(Number(value.toPrecision(3)))
const spread = (values, unit) =>
  `${figure(median(values))}${unit} (${figure(quantile(values, 0.25))}–${figure(quantile(values, 0.75))})`
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`)

export function printHeader() {
  row('measure', 'goal', 'median (quartiles)', 'met', 'Tabyard', 'baseline')
  row(...Array(6).fill('---'))
}

/** The ratio is taken within each round, so that the machine's drift cancels. */
export function printRatio(measure, goal, values, baseline, unit = 'ms') {
  const ratios = values.map((value, round) => value / baseline[round])
  const verdict = goal === null ? ['', ''] : [`≤ ${goal}×`, median(ratios) <= goal ? 'yes' : '**no**']
  row(
    measure,
    verdict[0],
    spread(ratios, '×'),
    verdict[1],
    ...[values, baseline].map((each) => `${figure(median(each))} ${unit}`),
  )
}

export function printValue(measure, goal, values, unit) {
  row(measure, `< ${goal} ${unit}`, spread(values, ` ${unit}`), median(values) < goal ? 'yes' : '**no**', '', '')
}

/** Each sample has a figure for each part. */
export function printParts(measure, samples, baseline, unit = 'ms') {
  for (const part of Object.keys(samples[0])) {
    const medians = [samples, baseline].map((each) => median(each.map((sample) => sample[part])))
    row(`… ${measure}: ${part}`, '', '', '', ...medians.map((value) => `${value.toFixed(1)} ${unit}`))
  }
}
