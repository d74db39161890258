// What differs between two snapshots of one document.
import { diffArrays, type ArrayChange } from 'diff'
import { textWithout, type Node } from './snapshot'

/** Past so many moved nodes the search for the shortest diff would take seconds. */
const MOST_MOVES = 600

/** A node that went has only `old`, one that appeared only `now`, and one that changed both. */
export interface Edit {
  old?: Node
  now?: Node
  /** Nothing differs but its indent, the focus, or its box. */
  isLayoutOnly?: boolean
  /** Nothing differs but numbers, as in a clock. */
  isNumeric?: boolean
}

export interface Diff {
  edits: Edit[]
  /** The node that each old one is now, if it has not gone. */
  nowByOld: Map<Node, Node>
}

/** Playwright leaves out such a node while it has one child, so one new sibling can indent a whole page. */
const isWrapper = ({ role, hasWords }: Node): boolean => role === 'generic' && !hasWords

/** Equal for the same node in the same state. One with no ref is told from its like by its parent's. */
function keysOf(nodes: Node[], ignored: RegExp): string[] {
  const places: { level: number; ref: string }[] = []
  return nodes.map((node) => {
    const above = places[node.parent?.index ?? -1] ?? { level: 0, ref: '' }
    places.push(isWrapper(node) ? above : { level: above.level + 1, ref: node.ref ?? above.ref })
    return `${above.level} ${node.ref ? '' : above.ref} ${textWithout(node, ignored).replace(/:$/, '')}`
  })
}

type Part = Omit<ArrayChange<unknown>, 'value'>

/** The diff of lists with too many moves, as after a sort: all between their equal starts and equal ends has moved. */
function diffOfEnds(olds: unknown[], news: unknown[]): Part[] {
  const shorter = Math.min(olds.length, news.length)
  let [start, end] = [0, 0]
  while (start < shorter && olds[start] === news[start]) start++
  while (start + end < shorter && olds.at(-1 - end) === news.at(-1 - end)) end++
  const part = (count: number, removed = false, added = false): Part => ({ count, removed, added })
  return [part(start), part(olds.length - start - end, true), part(news.length - start - end, false, true), part(end)]
}

/** The pairs of equal nodes that stay in their order. */
function keptNodes(before: Node[], after: Node[], ignored: RegExp): Map<Node, Node> {
  const [oldKeys, newKeys] = [keysOf(before, ignored), keysOf(after, ignored)]
  // A node whose key the other side lacks has come or gone. Without those, the diff has little left to search.
  const [inOld, inNew] = [new Set(oldKeys), new Set(newKeys)]
  const olds = before.filter(({ index }) => inNew.has(oldKeys[index] as string))
  const news = after.filter(({ index }) => inOld.has(newKeys[index] as string))
  const lists = [olds.map(({ index }) => oldKeys[index]), news.map(({ index }) => newKeys[index])] as const
  const parts = diffArrays(...lists, { maxEditLength: MOST_MOVES }) ?? diffOfEnds(...lists)
  const nowByOld = new Map<Node, Node>()
  let [from, to] = [0, 0]
  for (const { added, removed, count } of parts) {
    if (!added && !removed)
      for (let at = 0; at < count; at++) nowByOld.set(olds[from + at] as Node, news[to + at] as Node)
    if (!added) from += count
    if (!removed) to += count
  }
  return nowByOld
}

const withoutNumbers = (node: Node): string =>
  textWithout(node, /.*/)
    .replace(/[-+]?\d[\d.,]*/g, '0')
    .replace(/:$/, '')

/** With `seesFocus`, a move of the focus is a change. */
export function diffSnapshots(before: Node[], after: Node[], seesFocus = false): Diff {
  const nowByOld = keptNodes(before, after, seesFocus ? / \[box=[^\]]*\]/ : / \[(active|box=[^\]]*)\]/g)
  const edits: Edit[] = []
  for (const [old, now] of nowByOld)
    if (old.text !== now.text || old.depth !== now.depth) edits.push({ old, now, isLayoutOnly: true })

  // A node gets a new ref with a new name, so one whose number has changed is known by its parent and its other words.
  const kept = new Set(nowByOld.values())
  const refs = new Set(before.map(({ ref }) => ref))
  const unpaired = new Map<string, Node[]>()
  const idOf = (node: Node, parent: Node | undefined): string => `${parent?.index} ${withoutNumbers(node)}`
  for (const now of after.filter((node) => !kept.has(node)).reverse()) {
    const id = now.ref && refs.has(now.ref) ? now.ref : idOf(now, now.parent)
    const alike = unpaired.get(id)
    if (alike) alike.push(now)
    else unpaired.set(id, [now])
  }
  for (const old of before.filter((node) => !nowByOld.has(node))) {
    const parent = old.parent && nowByOld.get(old.parent)
    const canPair = old.hasWords && (parent !== undefined || !old.parent)
    const now = unpaired.get(old.ref ?? '')?.pop() ?? (canPair ? unpaired.get(idOf(old, parent))?.pop() : undefined)
    if (now) nowByOld.set(old, now)
    const states = [old, now].map((node) => node?.attributes.replace(/ \[(ref|box)=[^\]]*\]/g, ''))
    edits.push({ old, now, isNumeric: now && states[0] === states[1] && withoutNumbers(old) === withoutNumbers(now) })
  }
  for (const now of [...unpaired.values()].flat()) edits.push({ now })
  return { edits, nowByOld }
}
