// Reads Playwright's snapshot of a page, which has one node a line, indented by two spaces a level.

export interface Node {
  /** Its line, without the indent. */
  text: string
  depth: number
  /** Its line's number. */
  index: number
  parent: Node | undefined
  children: Node[]
  /** `text` for plain text, and such as `/url` for a property of its parent. */
  role: string
  /** Such as ` [checked] [ref=e5]`. */
  attributes: string
  /** Where those begin in `text`. */
  attributesAt: number
  ref: string | undefined
  /** It has a name or a text of its own. */
  hasWords: boolean
}

/** The attributes are read only after the name, which is the page's own and may look like one. */
const LINE = /^(- '?([\w/-]+)(?: "(?:[^"\\]|\\.)*"| \/.*\/(?= \[))?)((?: \[[^\]]*\])*)'?(: .)?/

export function parseSnapshot(snapshot: string): Node[] {
  const path: Node[] = []
  return (snapshot ? snapshot.split('\n') : []).map((line, index) => {
    const text = line.trimStart()
    const depth = (line.length - text.length) >> 1
    const [, head = '', role = 'text', attributes = '', value] = LINE.exec(text) ?? []
    const ref = /\[ref=(\w+)\]/.exec(attributes)?.[1]
    const hasWords = value !== undefined || !head.endsWith(role)
    const parent = path[depth - 1]
    const node = {
      text,
      depth,
      index,
      parent,
      children: [],
      role,
      attributes,
      attributesAt: head.length,
      ref,
      hasWords,
    }
    parent?.children.push(node)
    return (path[depth] = node)
  })
}

/** Its line without the attributes that match. */
export function textWithout({ text, attributes, attributesAt }: Node, pattern: RegExp): string {
  return text.slice(0, attributesAt) + attributes.replace(pattern, '') + text.slice(attributesAt + attributes.length)
}

/** Nearest first. */
export function ancestorsOf({ parent }: Node): Node[] {
  const ancestors: Node[] = []
  for (let node = parent; node; node = node.parent) ancestors.push(node)
  return ancestors
}

export const descendantsOf = ({ children }: Node): Node[] =>
  children.flatMap((child) => [child, ...descendantsOf(child)])

export const isProperty = ({ role }: Node): boolean => role.startsWith('/')
