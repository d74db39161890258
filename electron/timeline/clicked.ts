// Finds out what a click is on. It runs no script, which a page's wrappers or an agent's debugger would notice.
import type { Protocol } from 'devtools-protocol'
import type { CdpSession } from '../browsers/connection'
import type { Params } from '../browsers/message'
import type { TargetSession } from '../relay/target-session'
import { ignore } from '../system/deadline'

const TEXT_NODE = 3
const DEPTH = 3
const SHORT_SCRIPT = 1000

const NOUNS = new Map(
  Object.entries({
    a: 'link',
    link: 'link',
    button: 'button',
    summary: 'button',
    checkbox: 'checkbox',
    radio: 'option',
    option: 'option',
    switch: 'switch',
    tab: 'tab',
    menuitem: 'menu item',
    select: 'menu',
    textarea: 'field',
    textbox: 'field',
    input: 'field',
    img: 'image',
    iframe: 'frame',
    canvas: 'canvas',
    video: 'video',
  }),
)

export interface ClickTarget {
  node: Protocol.DOM.Node
  /** Where it is in the viewport; unknown in a cross-site frame. */
  quads: number[][] | undefined
}

/** The element that a command measures, as Playwright and Puppeteer each do just before they click it. */
export function measuredObject(method: string, params: Params): unknown {
  if (method === 'DOM.getContentQuads') return params.objectId
  const script = params.functionDeclaration
  if (typeof script !== 'string' || script.length > SHORT_SCRIPT || !script.includes('.getClientRects()')) return
  return (params.arguments as Protocol.Runtime.CallArgument[] | undefined)?.[0]?.objectId
}

/** Describes the element on the agent's own CDP session, so that Chrome answers before the click changes the page. */
export async function clickTargetOf(
  { native: session, target, tab }: TargetSession,
  objectId: string,
): Promise<ClickTarget | undefined> {
  const [described, measured] = await Promise.all([
    session.send('DOM.describeNode', { objectId, depth: DEPTH }).catch(ignore),
    target === tab?.page ? session.send('DOM.getContentQuads', { objectId }).catch(ignore) : undefined,
  ])
  return described ? { node: described.node, quads: measured?.quads } : undefined
}

function isInside(quad: number[], place: [number, number]): boolean {
  return place.every((value, axis) => {
    const edges = quad.filter((_, index) => index % 2 === axis)
    return value >= Math.min(...edges) - 1 && value <= Math.max(...edges) + 1
  })
}

async function nodeAt(session: CdpSession, [x, y]: [number, number]): Promise<Protocol.DOM.Node> {
  const { pageX, pageY } = (await session.send('Page.getLayoutMetrics')).cssVisualViewport
  const inDocument = { x: Math.round(x + pageX), y: Math.round(y + pageY) }
  const { backendNodeId } = await session.send('DOM.getNodeForLocation', inDocument)
  return (await session.send('DOM.describeNode', { backendNodeId, depth: DEPTH })).node
}

function attribute({ attributes = [] }: Protocol.DOM.Node, name: string): string | undefined {
  return attributes.find((_, index) => index % 2 === 1 && attributes[index - 1] === name)
}

/** A field's value and an editor's content are what somebody typed, so they are never read. */
function textOf(node: Protocol.DOM.Node): string {
  if (node.nodeType === TEXT_NODE) return node.nodeValue
  const isWords = !['textarea', 'select', 'script', 'style'].includes(node.localName)
  if (!isWords || attribute(node, 'contenteditable') !== undefined) return ''
  return attribute(node, 'alt') ?? (node.children ?? []).map(textOf).join('')
}

function wordsFor(node: Protocol.DOM.Node, quote: (name: string) => string): string | undefined {
  const tag = node.localName
  if (tag === 'html' || tag === 'body') return 'the page'
  const type = tag === 'input' ? attribute(node, 'type')?.replace(/^(submit|reset)$/, 'button') : undefined
  const editor = attribute(node, 'contenteditable') === undefined ? undefined : 'textbox'
  const noun = [editor, attribute(node, 'role'), type, tag].map((role) => NOUNS.get(role ?? '')).find(Boolean)
  const own = type === 'button' ? attribute(node, 'value') : textOf(node).trim()
  const fallbacks = ['placeholder', 'title', 'name', 'id'].map((name) => attribute(node, name))
  const name = quote([attribute(node, 'aria-label'), own, ...fallbacks].find(Boolean) ?? '')
  if (!name) return noun && `${/^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}`
  return noun ? `the "${name}" ${noun}` : `"${name}"`
}

/** Such as `the "Sign in" button`: what the agent aimed at if the click is on that, and else what is at the place. */
export async function describeClick(
  session: CdpSession,
  place: [number, number],
  pendingTarget: Promise<ClickTarget | undefined> | undefined,
  quote: (name: string) => string,
): Promise<string | undefined> {
  const target = await pendingTarget
  const isOnTarget = target && (target.quads?.some((quad) => isInside(quad, place)) ?? true)
  const node = isOnTarget ? target.node : await nodeAt(session, place).catch(ignore)
  return node ? wordsFor(node, quote) : undefined
}
