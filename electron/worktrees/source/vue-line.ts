// Vue keeps an element's file but not its line, so the element is looked for in that file's template.
import type { ElementNode, TemplateChildNode } from '@vue/compiler-dom'
import type { Rendered } from './page-scripts'

interface Written {
  node: ElementNode
  parent: Written | undefined
  /** Among its siblings with that tag, from 0. */
  index: number
}

/** `MyButton` is also written `my-button`. */
const plainTag = (tag: string): string => tag.replaceAll('-', '').toLowerCase()
const plainText = (text: string): string => text.replace(/\s+/g, ' ').trim()

function writtenIn(children: TemplateChildNode[], parent?: Written): Written[] {
  const countsByTag = new Map<string, number>()
  return children.flatMap((node) => {
    if (!('tag' in node)) return []
    // A `template` renders no element of its own.
    if (node.tag === 'template') return writtenIn(node.children, parent)
    const written = { node, parent, index: countsByTag.get(node.tag) ?? 0 }
    countsByTag.set(node.tag, written.index + 1)
    return [written, ...writtenIn(node.children, written)]
  })
}

/** What is fixed in the template counts for it where the element has it too, and much more against it where not. */
function likeness({ node, index }: Written, { tag, attributes, text, index: place }: Rendered): number {
  if (plainTag(node.tag) !== plainTag(tag)) return -1
  const fixed = node.props.flatMap((prop) => {
    if (!('nameLoc' in prop) || /^(ref|key|style)$/.test(prop.name)) return []
    const [wanted, found] = [prop.value?.content ?? '', attributes[prop.name]]
    if (prop.name === 'class') return wanted.split(/\s+/).map((name) => found?.split(/\s+/).includes(name) === true)
    return found === wanted
  })
  const words = node.children.flatMap(
    (child) => ('content' in child && typeof child.content === 'string' && plainText(child.content)) || [],
  )
  const signs = [...fixed, ...words.map((each) => plainText(text).includes(each.slice(0, 100)))]
  const isWholeText = words.join(' ') === plainText(text) && words.length > 0
  return 1 + signs.reduce((sum, isMet) => sum + (isMet ? 2 : -8), 0) + Number(isWholeText) * 2 + Number(index === place)
}

/** `path` is an element and then its ancestors. Where the file has no such element, it is the line of the nearest one around it. */
export async function vueLineOf(file: string, path: Rendered[]): Promise<number> {
  const { parse } = await import('@vue/compiler-dom')
  // The bundled parser would decode entities with a page's `document`.
  const { children } = parse(file, {
    parseMode: 'sfc',
    comments: false,
    decodeEntities: (text) => text,
    onError: () => {},
  })
  const template = children.filter((node) => 'tag' in node && node.tag === 'template')
  const all = writtenIn(template)
  const score = (written: Written | undefined, depth: number): number =>
    written && path[depth] ? likeness(written, path[depth]) + score(written.parent, depth + 1) * 0.9 : 0
  for (const [depth, { tag }] of path.entries()) {
    const alike = all.filter(({ node }) => plainTag(node.tag) === plainTag(tag))
    const [best] = alike.map((each) => ({ each, score: score(each, depth) })).sort((a, b) => b.score - a.score)
    if (best) return best.each.node.loc.start.line
  }
  return template[0]?.loc.start.line ?? 1
}
