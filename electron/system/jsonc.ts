// JSON with the comments and trailing commas that editors allow: reading it, and changing one property in place.
// jsonc-parser's own `modify` moves or deletes the comment before a property that it adds or removes, and its time grows
// with the square of a list's length.
import { createScanner, parse, parseTree, printParseErrorCode, visit, type Node, type ParseError } from 'jsonc-parser'
import { messageOf } from '../../shared/refusal'
import { lineEndOf } from './text-file'

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true }
const DEPTH = 500

/** What can be read in spite of mistakes, and the first of them. It names a line, as the text there may be a secret. */
export function parseJsonc(text: string): { data: unknown; fault?: string } {
  let depth = 0
  const enter = (): void => {
    if (++depth > DEPTH) throw new Error(`it is nested more than ${DEPTH} levels deep`)
  }
  const leave = (): void => void depth--
  try {
    visit(text, { onArrayBegin: enter, onObjectBegin: enter, onArrayEnd: leave, onObjectEnd: leave }, OPTIONS)
  } catch (error) {
    return { data: undefined, fault: messageOf(error) }
  }
  const errors: ParseError[] = []
  const data: unknown = parse(text, errors, OPTIONS)
  if (!errors[0]) return { data }
  const line = text.slice(0, errors[0].offset).split(/\r\n|\r|\n/).length
  const cause = printParseErrorCode(errors[0].error).replace(/(?<=.)[A-Z]/g, ' $&')
  return { data, fault: `it is not valid JSON at line ${line}: ${cause.toLowerCase()}` }
}

const endOf = ({ offset, length }: Node): number => offset + length
const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to)

/** The offset of the comma that follows a property, if one does. */
function commaAfter(text: string, property: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(property))
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

const hasLineBreak = (text: string): boolean => /[\r\n]/.test(text)
const stepOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1
  return /^[ \t]*/.exec(text.slice(start))?.[0] ?? ''
}

/** The value laid out as the text is, for a line with this indent. */
function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, stepOf(text)).replaceAll('\n', lineEndOf(text) + indent)
}

/** Adds a last property, after any comments. An object that is on one line stays there. */
function append(text: string, parent: Node, key: string, value: unknown): string {
  const last = parent.children?.at(-1)
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined
  const brace = endOf(parent) - 1
  const end = text.slice(0, brace).trimEnd().length
  const property = (rendered: string): string => `${JSON.stringify(key)}: ${rendered}${hasTrailingComma ? ',' : ''}`
  const [eol, outer] = [lineEndOf(text), indentAt(text, parent.offset)]
  let added = ` ${property(JSON.stringify(value))}`
  if (!last || hasLineBreak(text.slice(parent.offset, brace))) {
    const isBelowBrace = last && hasLineBreak(text.slice(parent.offset, last.offset))
    const indent = isBelowBrace ? indentAt(text, last.offset) : outer + stepOf(text)
    added =
      eol + indent + property(render(text, value, indent)) + (hasLineBreak(text.slice(end, brace)) ? '' : eol + outer)
  }
  const longer = splice(text, end, end, added)
  return last && !hasTrailingComma ? splice(longer, endOf(last), endOf(last), ',') : longer
}

function remove(text: string, parent: Node, property: Node): string {
  const previous = parent.children?.[parent.children.indexOf(property) - 1]
  const comma = commaAfter(text, property)
  const before = text.slice(0, property.offset)
  const after = (comma === undefined ? text : splice(text, comma, comma + 1)).slice(endOf(property))
  const removed = /^[ \t]*[\r\n]/.test(after)
    ? before.replace(/(\r\n|\r|\n)?[ \t]*$/, '') + after
    : before + after.trimStart()
  // The property before is now the last, and plain JSON allows it no comma.
  const spare = comma === undefined && previous ? commaAfter(text, previous) : undefined
  return spare === undefined ? removed : splice(removed, spare, spare + 1)
}

/** Sets the property at the path, or removes it if the value is undefined. The text is empty or has one object. */
export function withProperty(text: string, path: string[], value: unknown): string {
  const eol = lineEndOf(text)
  let parent = parseTree(text, [], OPTIONS)
  if (!parent) return withProperty(`${text}${/[^\r\n]$/.test(text) ? eol : ''}{}${eol}`, path, value)
  for (const [depth, key] of path.entries()) {
    // Of two properties with one name, the later one counts.
    const property: Node | undefined = parent.children?.findLast(({ children }) => children?.[0]?.value === key)
    const current: Node | undefined = property?.children?.[1]
    const rest = path.slice(depth + 1)
    if (rest.length > 0 && current?.type === 'object') {
      parent = current
      continue
    }
    if (value === undefined)
      return property && rest.length === 0 ? withProperty(remove(text, parent, property), path, value) : text
    const nested = rest.reduceRight((inner, name) => ({ [name]: inner }), value)
    if (!property || !current) return append(text, parent, key, nested)
    return splice(text, current.offset, endOf(current), render(text, nested, indentAt(text, property.offset)))
  }
  return text
}
