// The lines of `### Changes`: what has changed in a page, or the outline of a new one.
import { diffSnapshots, type Diff } from './diff'
import { ALERTS, excerpt, isCrowded, isWrapper, LANDMARKS, MEMBERS, placesOf, type Candidate } from './excerpt'
import { ancestorsOf, descendantsOf, isProperty, textWithout, type Node } from './snapshot'

/** A repeat with more members than this is folded to its first few. */
const LONG_REPEAT = 15
const MEMBERS_SHOWN = 3
/** Of what was inside a node that went, this much says which one it was. */
const GONE_INSIDE = 2
/** No more than this many of the nodes that went are listed, so that they leave room for what is there. */
const GONE_SHOWN = 12

const FIELDS = /^(textbox|searchbox|combobox|spinbutton|slider|listbox)$/
const BUTTONS = /^(button|checkbox|radio|switch|tab|menu\w*)$/

/** A node's rank, and what each earlier one of its kind in the same surroundings adds to that. */
function weightOf(node: Node, isInRow: boolean): [rank: number, step: number] {
  const { role, parent, attributes, hasWords } = node
  if (LANDMARKS.has(role) || ALERTS.has(role) || role === 'heading') return [0, 0.2]
  if (FIELDS.test(role)) return [hasWords || role.endsWith('textbox') ? 0 : 2, 0.05]
  if (role === 'text' && FIELDS.test(parent?.role ?? '')) return [1.5, 0.05]
  if (!hasWords || isProperty(node)) return [4, 0.3]
  if (BUTTONS.test(role)) return [0.7, 0.35]
  if (role === 'link' || role === 'option' || attributes.includes('pointer')) return [1.2, 0.25]
  return isInRow ? [1.5, 0.05] : [2, 0.5]
}

/**
 * Ranks nodes in the page's order. The first of each kind comes before the second of any, so no flood hides the rest.
 * A kind's count starts anew in each `area`, one step later than in the area before.
 */
function ranker(): (node: Node, group?: string, area?: Node) => number {
  const countsByKind = new Map<string, Map<Node | undefined, number>>()
  return (node, group = '', area = undefined) => {
    const path = ancestorsOf(node).map(({ role }) => role)
    const kind = `${group} ${node.role} ${path.join(' ')}`
    const countsByArea = countsByKind.get(kind) ?? new Map<Node | undefined, number>()
    const earlier = countsByArea.get(area) ?? countsByArea.size
    countsByKind.set(kind, countsByArea.set(area, earlier + 1))
    const [rank, step] = weightOf(node, path.includes('row'))
    const bias = path.some((role) => ALERTS.has(role))
      ? -2
      : path.includes('contentinfo')
        ? 2
        : path.includes('main')
          ? -0.5
          : 0
    return rank + bias + earlier * step
  }
}

/** It adds nothing: it only wraps others, is hidden from readers, or repeats the name of its control or of its label's field. */
function isNoise(node: Node): boolean {
  const { role, text, attributes, parent, index } = node
  if (isWrapper(node) || attributes.includes('[aria-hidden]')) return true
  const words = /^(text|generic)$/.test(role) && text.slice(node.attributesAt + attributes.length + 2)
  if (!words || !parent || FIELDS.test(parent.role)) return false
  const neighbours = isCrowded(parent) ? [] : parent.children.filter((each) => Math.abs(each.index - index) === 1)
  return [parent, ...neighbours].some((each) => each.text.slice(0, each.attributesAt).includes(` "${words}`))
}

/** The later members of long repeats, with all that is in them. */
function foldedIn(nodes: Node[]): Set<Node> {
  const lists = [nodes.filter(({ parent }) => !parent), ...nodes.map(({ children }) => children)]
  const repeats = lists
    .map((list) => list.filter(({ role }) => MEMBERS.has(role)))
    .filter(({ length }) => length > LONG_REPEAT)
  const later = repeats
    .flatMap((members) => members.slice(MEMBERS_SHOWN))
    .filter(({ attributes }) => !/selected|checked/.test(attributes))
  return new Set(later.flatMap((member) => [member, ...descendantsOf(member)]))
}

/**
 * A small page whole, and a large one as its landmarks, headings, forms and controls. What the tab's `last` page had
 * too, such as a site's menu, makes way for what is particular to this one.
 */
export function describePage(snapshot: string, nodes: Node[], last: Node[], length: number): string[] {
  if (snapshot.length <= length) return snapshot ? ['The whole page:', snapshot] : ['The page is empty.']
  const [rankOf, folded] = [ranker(), foldedIn(nodes)]
  const wordsOf = (node: Node): string => textWithout(node, /.*/)
  const familiar = new Set(last.map(wordsOf))
  const candidates = nodes
    .filter((node) => !isProperty(node) && !isNoise(node))
    .map((node): Candidate => {
      if (folded.has(node)) return { node, rank: Infinity, context: [] }
      const isFamiliar = familiar.has(wordsOf(node)) && !FIELDS.test(node.role)
      return { node, rank: rankOf(node) + (isFamiliar ? 1 : 0), context: placesOf(node, false) }
    })
  return ['An outline of the page:', ...excerpt(candidates, length)]
}

/** Copies of the nodes that went, each placed in the new snapshot after the last node before it that stayed. */
function goneNodes(before: Node[], { nowByOld }: Diff): Node[] {
  const copiesByOld = new Map<Node, Node>()
  let index = -1
  for (const old of before) {
    const now = nowByOld.get(old)
    index = now?.index ?? index + 1 / (before.length + 1)
    const parent = old.parent && (nowByOld.get(old.parent) ?? copiesByOld.get(old.parent))
    if (!now) copiesByOld.set(old, { ...old, index, parent, children: [] })
  }
  return [...copiesByOld.values()]
}

/** What is left of a repeat that has lost many members, as after a filter. An outline may never have shown it. */
function survivors(gone: Node[]): Node[] {
  const lossesByParent = new Map<Node | undefined, number>()
  for (const { parent, role } of gone)
    if (MEMBERS.has(role)) lossesByParent.set(parent, (lossesByParent.get(parent) ?? 0) + 1)
  return [...lossesByParent].flatMap(([parent, losses]) =>
    parent && losses > MEMBERS_SHOWN ? descendantsOf(parent) : [],
  )
}

/** The child of a crowded node, such as a table's row, that has the action's target or else the focus. */
function actedIn(nodes: Node[], target: unknown): Node | undefined {
  const node =
    nodes.find(({ ref }) => ref !== undefined && ref === target) ??
    nodes.findLast(({ attributes }) => attributes.includes('[active]'))
  return node && ancestorsOf(node).find(({ parent }) => parent && isCrowded(parent))
}

export interface ChangeOptions {
  length: number
  /** The ref of the node that the action was on, whose change is never left out. */
  target?: unknown
  seesFocus?: boolean
}

export function describeChanges(before: Node[], after: Node[], { length, target, seesFocus }: ChangeOptions): string[] {
  const diff = diffSnapshots(before, after, seesFocus)
  const edits = diff.edits.flatMap(({ now, ...edit }) => (now && !edit.isLayoutOnly ? { node: now, ...edit } : []))
  const gone = goneNodes(before, diff)
  if (edits.length + gone.length === 0) return ['Nothing changed.']

  const rankOf = ranker()
  const hasSubstance = [...gone, ...edits.map(({ node }) => node)].some((node) => !isNoise(node))
  const isListed = (node: Node): boolean => !hasSubstance || !isNoise(node)
  const edited = new Set(edits.map(({ node }) => node))
  const isPartOfNew = (node: Node): boolean => isProperty(node) && node.parent !== undefined && edited.has(node.parent)
  const candidate = (node: Node, mark: string, rank: number): Candidate => ({
    node,
    mark,
    rank,
    context: placesOf(node, mark === '~'),
  })
  const acted = actedIn(after, target)
  const present = edits
    .filter(({ node }) => isListed(node) && !isPartOfNew(node))
    .sort((a, b) => a.node.index - b.node.index)
    .map(({ node, old, isNumeric }) => {
      const area = ancestorsOf(node).find((each) => each === acted || isCrowded(each))
      const rank = isNumeric ? 2 + rankOf(node, 'numeric', area) : rankOf(node, old ? 'changed' : 'new', area)
      return candidate(node, old ? '~' : '+', node.ref !== undefined && node.ref === target ? -9 : rank)
    })
  const isBounded = length < Infinity
  const goneSet = new Set(gone)
  const insideByTop = new Map<Node, number>()
  const went = gone
    .filter((node) => isListed(node) && !isProperty(node))
    .map((node) => {
      const top = ancestorsOf(node).findLast((each) => goneSet.has(each) && !isWrapper(each))
      if (top) insideByTop.set(top, (insideByTop.get(top) ?? 0) + 1)
      return candidate(
        node,
        '-',
        isBounded && top && (insideByTop.get(top) ?? 0) > GONE_INSIDE ? Infinity : 1 + rankOf(node, 'gone'),
      )
    })
  for (const each of went.filter(({ rank }) => rank < Infinity).slice(isBounded ? GONE_SHOWN : Infinity))
    each.rank = Infinity
  const left = survivors(gone).filter((node) => !edited.has(node) && !isWrapper(node) && !isProperty(node))
  const staying = left.length < 10 * MEMBERS_SHOWN ? left.map((node) => candidate(node, ' ', rankOf(node))) : []
  return ['(+ appeared, - went, ~ changed)', ...excerpt([...present, ...went, ...staying], length)]
}
