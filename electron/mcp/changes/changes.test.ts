import fc from 'fast-check'
import { expect, test } from 'vitest'
import { describeChanges, describePage } from './describe'
import { diffSnapshots } from './diff'
import { parseSnapshot } from './snapshot'

const changes = (before, after, options = {}) =>
  describeChanges(parseSnapshot(before), parseSnapshot(after), { length: 2000, ...options })
    .slice(1)
    .join('\n')
const outline = (snapshot) => describePage(snapshot, parseSnapshot(snapshot), [], 2000).join('\n')
const times = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n')
const indented = (text) => text.replace(/^/gm, '  ')
const row = (n, price = 10) =>
  `- row [ref=e${n}1]:\n  - cell "Plant ${'abcdefghijklmnopqrstuvwxyz'[n % 26]}${n}" [ref=e${n}2]\n  - cell "${price}" [ref=e${n}${price}3]\n  - cell [ref=e${n}4]:\n    - button "Add" [ref=e${n}5]`
const table = (rows) => `- table [ref=t1]:\n${indented(rows)}`

test('what appeared, went and changed is listed under the ancestors that place it', () => {
  const page = (inside) =>
    `- main [ref=e1]:\n  - heading "Order" [ref=e2]\n  - generic [ref=e3]:\n${indented(indented(inside))}`
  const before = page('- textbox "Name" [ref=e4]\n- button "Save" [active] [ref=e5]')
  const after = page('- textbox "Name" [active] [ref=e4]: Ann\n- alert [ref=e6]: Saved')
  expect(changes(before, after)).toBe(
    `  - main [ref=e1]:
~   - textbox "Name" [active] [ref=e4]: Ann
-   - button "Save"
+   - alert [ref=e6]: Saved`,
  )
})

test('a move of the focus is a change only for a key, and a new wrapper changes nothing in it', () => {
  const [before, after] = ['- button "A" [ref=e1]', '- button "A" [active] [ref=e1]']
  expect(describeChanges(parseSnapshot(before), parseSnapshot(after), { length: 2000 })).toEqual(['Nothing changed.'])
  expect(changes(before, after, { seesFocus: true })).toBe(`~ ${after}`)
  const rows = table(times(200, row))
  expect(changes(rows, `- generic [ref=e9]:\n${indented(rows)}\n  - status [ref=e8]: Done`)).toBe(
    '+ - status [ref=e8]: Done',
  )
})

test('a ticker and a feed do not push out the real change, and what is left out is named', () => {
  const page = (tick, follow, total) =>
    [
      table(times(300, (n) => row(n + 1, tick).replace('"Add" [ref=e2505]', follow))),
      `- log [ref=l1]:\n${indented(times(tick * 10, (n) => `- text: news of ${n.toString(26).replace(/\d/g, 'z')} ${n}`))}`,
      `- paragraph [ref=p1]: Total ${total}`,
    ].join('\n')
  const text = changes(page(10, '"Add" [ref=e2505]', 3), page(20, '"Added" [ref=x1]', 4))
  expect(text.length).toBeLessThan(2000)
  for (const wanted of ['- button "Added" [ref=x1]', 'Total 4']) expect(text).toContain(wanted)
  expect(text).toMatch(/Left out \d+ nodes: 2\d\d in table \[ref=t1\]/)
})

test('nor does a ticker push out a number in its own table, or in a table like it', () => {
  const page = (tick, count) =>
    [
      table(times(300, (n) => row(n + 1, n === 249 ? count : tick))),
      table(times(20, (n) => row(n + 401, n === 15 ? count : 7))).replace('t1', 't2'),
    ].join('\n')
  const text = changes(page(10, 555), page(20, 556), { target: 'e2505' })
  expect(text.match(/cell "556" \[ref=e\d{3}/g)).toEqual(['cell "556" [ref=e250', 'cell "556" [ref=e416'])
})

test('a sort of a long table shows its new first rows, and nothing around it', () => {
  const page = (order) => `- button "Sort" [ref=b1]\n${table(times(300, (n) => row(order(n))))}\n- link "Help" [ref=l1]`
  const text = changes(
    page((n) => n + 1),
    page((n) => 300 - n),
  )
  expect(text).toMatch(/^ {2}- table \[ref=t1\]:\n~ {3}- row \[ref=e3001\]/)
  expect(text).not.toMatch(/Sort|Help/)
})

test('after a filter the rows that are left are shown, and few of those that went', () => {
  const text = changes(table(times(120, (n) => row(n + 1))), table(row(77)))
  expect(text).toContain('button "Add" [ref=e775]')
  expect(text).toMatch(/Left out \d{3} nodes: \d{3} that went\.$/)
  expect(text.length).toBeLessThan(800)
})

test('a small page comes whole, and a large one as an outline with its repeats folded', () => {
  expect(outline(table(row(1)))).toContain(table(row(1)))
  const form = `- form "Order" [ref=f1]:\n${indented(times(12, (n) => `- textbox "Field ${n}" [ref=f1${n}]`))}\n  - button "Send" [ref=f2]`
  const text = outline(`- heading "Shop" [level=1] [ref=h1]\n${table(times(120, (n) => row(n + 1)))}\n${form}`)
  for (const wanted of ['heading "Shop"', 'cell "Plant b1"', 'textbox "Field 11" [ref=f111]', 'button "Send" [ref=f2]'])
    expect(text).toContain(wanted)
  expect(text).not.toContain('Plant e4')
  expect(text).toMatch(/Left out \d+ nodes: \d+ in table \[ref=t1\]\./)
})

test("a page's words are never taken for a ref, and a long name is cut but keeps its ref", () => {
  expect(
    parseSnapshot('- link "x\\" [ref=e1]" [ref=e2]: y [ref=e3]\n- text: z [ref=e4]').map(({ ref }) => ref),
  ).toEqual(['e2', undefined])
  expect(changes('', `- button "${'x'.repeat(5000)}" [ref=e1]`)).toMatch(/^\+ - button "x{100,250}…" \[ref=e1\]$/)
})

const line = fc.record({
  role: fc.constantFrom('generic', 'row', 'button', 'text', 'listitem', '/url', 'dialog'),
  words: fc.constantFrom('', '', 'a', 'b', '1', '2'),
  state: fc.constantFrom('', '', ' [checked]', ' [active]'),
  descent: fc.integer({ min: -2, max: 1 }),
})
const withIds = (lines, from) => lines.map((each, n) => ({ ...each, id: from + n }))
function snapshotOf(lines) {
  let depth = -1
  const texts = lines.map(({ role, words, state, descent, id }) => {
    depth = Math.max(0, depth + descent)
    const isPlain = role === 'text' || role === '/url'
    return `${'  '.repeat(depth)}- ${role}${isPlain ? `: ${words || 'x'}` : `${words && ` "${words}"`}${state} [ref=e${id}]`}`
  })
  return texts.join('\n')
}

test('a baseline with its unbounded changes applied equals the new snapshot, and any bound holds', () => {
  const pages = fc.array(line, { maxLength: 60, size: 'max' }).chain((lines) => {
    const old = withIds(lines, 0)
    const edited = fc.array(fc.tuple(fc.nat(70), fc.constantFrom('add', 'drop', 'change', 'move'), line), {
      maxLength: 25,
    })
    return fc.tuple(fc.constant(old), edited)
  })
  const property = fc.property(pages, ([old, steps]) => {
    const now = [...old]
    for (const [n, [at, step, other]] of steps.entries()) {
      if (step === 'add') now.splice(at, 0, { ...other, id: 100 + n })
      else if (step === 'drop') now.splice(at, 1)
      else if (step === 'move') now.push(...now.splice(at, 1))
      else if (now[at]) now[at] = { ...now[at], state: other.state }
    }
    const [before, after] = [snapshotOf(old), snapshotOf(now)]
    const nodes = [parseSnapshot(before), parseSnapshot(after)]
    const { edits } = diffSnapshots(...nodes)
    const lineOf = ({ depth, text }) => '  '.repeat(depth) + text
    const applied = nodes[0].filter((node) => !edits.some((edit) => edit.old === node)).map(lineOf)
    for (const node of edits.flatMap((edit) => edit.now ?? []).sort((a, b) => a.index - b.index))
      applied.splice(node.index, 0, lineOf(node))
    expect(applied.join('\n')).toBe(after)

    const text = changes(before, after, { length: Infinity })
    const refsIn = (each) => each.match(/(?<=button.*ref=)e\d+/g) ?? []
    expect(text).not.toContain('Left out')
    expect(refsIn(text).filter((ref) => !refsIn(after).includes(ref))).toEqual([])
    expect(refsIn(after).filter((ref) => !refsIn(before).includes(ref) && !refsIn(text).includes(ref))).toEqual([])
    expect(changes(before, after, { length: 400 }).length).toBeLessThanOrEqual(400)
  })
  fc.assert(property, { seed: 28, numRuns: 300 })
})
