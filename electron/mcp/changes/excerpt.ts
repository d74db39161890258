// Chooses the nodes of a snapshot that fit a bound, and says how many are left out and where.
import { count } from '../../../shared/words'
import { ancestorsOf, descendantsOf, isProperty, textWithout, type Node } from './snapshot'

const LINE_LENGTH = 220
const DEEPEST_INDENT = 4
/** For the sentence on what is left out. */
const FOOTER_LENGTH = 260
const PLACES_NAMED = 3

const roles = (names: string): Set<string> => new Set(names.split(' '))
export const LANDMARKS = roles('banner navigation main complementary contentinfo search form region')
export const ALERTS = roles('dialog alertdialog alert status')
/** The members of a repeat. */
export const MEMBERS = roles('row listitem option article treeitem')
const COLLECTIONS = roles('table grid treegrid tree list listbox combobox menu tablist tabpanel radiogroup iframe')
const WRAPPERS = roles('generic cell gridcell rowgroup paragraph listitem list group img separator')

/** It has nothing to say but what is in it. */
export const isWrapper = (node: Node): boolean =>
  !node.hasWords && WRAPPERS.has(node.role) && !/\[(?!ref=|box=|active)/.test(node.attributes)

/** It has enough children to hold a flood of changes. */
export const isCrowded = ({ children }: Node): boolean => children.length > 9

const isPlace = ({ role, hasWords }: Node): boolean =>
  hasWords || [LANDMARKS, ALERTS, MEMBERS, COLLECTIONS].some((set) => set.has(role))

/** A node to show if there is room. The lowest ranks go first, and Infinity never does. */
export interface Candidate {
  node: Node
  rank: number
  /** `+`, `-`, `~`, or a space. */
  mark?: string
  /** The ancestors and neighbours that place it. */
  context: Node[]
}

/** Its nearest two ancestors that say where it is. With `labels`, a row among them brings its first words. */
export function placesOf(node: Node, labels: boolean): Node[] {
  const places = ancestorsOf(node)
    .filter((each) => isPlace(each) && (labels || !isWrapper(each)))
    .slice(0, 2)
  const member = labels ? places.find(({ role, hasWords }) => MEMBERS.has(role) && !hasWords) : undefined
  const label = member && descendantsOf(member).find((each) => each.hasWords && !isProperty(each))
  return label ? [...places, label] : places
}

/** A long name or text is cut, and never an attribute. A node that went has no ref, as that would not work. */
function lineOf(node: Node, mark: string | undefined): string {
  const noise = node.role === 'link' || node.role === 'button' ? / \[cursor=pointer\]/ : /^$/
  const text = textWithout(node, mark === '-' ? / \[(ref|cursor|box)=[^\]]*\]| \[active\]/g : noise)
  const rest = text.slice(node.attributesAt)
  const head = node.attributesAt > LINE_LENGTH ? `${text.slice(0, LINE_LENGTH)}…"` : text.slice(0, node.attributesAt)
  const tail = rest.length > LINE_LENGTH ? `${rest.slice(0, LINE_LENGTH)}…` : rest.replace(/:$/, '')
  return (head + tail).replace(/\p{Cs}/gu, '')
}

function footer(leftOut: Candidate[]): string[] {
  if (leftOut.length === 0) return []
  const countsByPlace = new Map<string, number>()
  for (const { node, mark } of leftOut) {
    const ancestors = ancestorsOf(node).filter(({ ref }) => ref)
    const isLarge = (each: Node): boolean =>
      [LANDMARKS, ALERTS, COLLECTIONS].some((set) => set.has(each.role)) || (each.role === 'generic' && isCrowded(each))
    const place = ancestors.find(isLarge) ?? ancestors.at(-1)
    const where = mark === '-' ? 'that went' : place ? `in ${place.role} [ref=${place.ref}]` : 'at the top level'
    countsByPlace.set(where, (countsByPlace.get(where) ?? 0) + 1)
  }
  const places = [...countsByPlace].sort(([, a], [, b]) => b - a)
  const others = places.slice(PLACES_NAMED).reduce((sum, [, nodes]) => sum + nodes, 0)
  const parts = places.slice(0, PLACES_NAMED).map(([where, nodes]) => `${nodes} ${where}`)
  const remedy = leftOut.some(({ mark }) => mark !== '-')
    ? ' Use browser_find, or browser_snapshot with such a target.'
    : ''
  return [
    `Left out ${count(leftOut.length, 'node')}: ${[...parts, ...(others ? [`${others} elsewhere`] : [])].join(', ')}.${remedy}`,
  ]
}

/** The lines of the best candidates that fit, in the page's order, and a last line on the rest. */
export function excerpt(candidates: Candidate[], length: number): string[] {
  const marksByNode = new Map(candidates.map(({ node, mark }) => [node, mark]))
  const hasMarks = candidates.some(({ mark }) => mark)
  const shown = new Set<Node>()
  const indentOf = (node: Node): number =>
    Math.min(ancestorsOf(node).filter((each) => shown.has(each)).length, DEEPEST_INDENT)
  let room = length - FOOTER_LENGTH
  for (const { node, rank, context } of candidates.toSorted((a, b) => a.rank - b.rank || 0)) {
    if (rank === Infinity || room < 20) break
    const fresh = [...new Set([node, ...context])].filter((each) => !shown.has(each))
    const cost = fresh.reduce(
      (sum, each) => sum + lineOf(each, marksByNode.get(each)).length + 2 * indentOf(each) + 6,
      0,
    )
    if (cost > room) continue
    room -= cost
    for (const each of fresh) shown.add(each)
  }
  const parents = new Set([...shown].map((node) => ancestorsOf(node).find((each) => shown.has(each))))
  const lines = [...shown]
    .sort((a, b) => a.index - b.index)
    .map((node) => {
      const mark = marksByNode.get(node)
      return `${hasMarks ? `${mark ?? ' '} ` : ''}${'  '.repeat(indentOf(node))}${lineOf(node, mark)}${parents.has(node) ? ':' : ''}`
    })
  return [...lines, ...footer(candidates.filter(({ node }) => !shown.has(node)))]
}
