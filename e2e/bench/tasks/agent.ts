// The scripted agent. It has one policy for all servers: it uses only refs and text that it has been shown on the
// page that it is on, and it looks at the page when it lacks them.
const LOOKS = 4

/** The ref of the newest line that has this role and name, after a line with the text `near` if there is one. */
function refIn(shown, [role, name, near]) {
  for (const text of shown.toReversed()) {
    const lines = text.split('\n')
    const from = near ? lines.findIndex((line) => line.includes(near)) : 0
    const nearby = from < 0 ? [] : lines.slice(from, near ? from + 12 : undefined)
    const named = new RegExp(`\\b(${role}) "[^"]*${name}`)
    const ref = nearby.flatMap((line) => (named.test(line) && /\b(?:ref|uid)=(\w+)/.exec(line)?.[1]) || [])[0]
    if (ref) return ref
  }
  return undefined
}

const targetsOf = ({ click, fill = [] }) => (click ? [click] : fill.map(([target]) => target))

/** What the step needs and has not been shown. `recent` is what was shown from the last action on. */
function lackOf(step, shown, recent) {
  if (step?.read) return recent.some((text) => step.read.test(text)) ? undefined : { text: step.read }
  const target = targetsOf(step ?? {}).find((each) => !refIn(shown, each))
  return target && { target }
}

/**
 * Does the task, and counts its calls and the characters of their results. An action is told what the next step will
 * lack, so that a server that can add a snapshot to an action may save that call.
 */
export async function perform(server, steps) {
  const cost = { calls: 0, characters: 0 }
  let [shown, recent] = [[], []]
  const see = (text) => {
    cost.calls++
    cost.characters += text.length
    // A search's first line repeats what was asked, which the page has not shown.
    for (const memory of [shown, recent]) memory.push(text.replace(/^(Found \d+|No) match.*/m, ''))
  }
  for (const [index, step] of steps.entries()) {
    const sought = []
    for (let lack; (lack = lackOf(step, shown, recent));) {
      const wanted = String(Object.values(lack))
      const looks = sought.filter((each) => each === wanted).length
      if (looks === LOOKS) throw new Error(`Step ${index + 1} lacks ${wanted}.`)
      sought.push(wanted)
      see(await server.look(lack, looks))
    }
    if (step.read) continue
    const refs = targetsOf(step).map((target) => refIn(shown, target))
    if (step.open || step.leaves) shown = []
    recent = []
    const lack = lackOf(steps[index + 1], shown, recent)
    const fields = step.fill?.map(([[role, name], value], at) => ({ ref: refs[at], role, name, value }))
    if (step.open) see(await server.open(step.open, lack))
    else see(await (step.click ? server.click(refs[0], lack) : server.fill(fields, lack)))
  }
  return cost
}
