// Finds the control at a point of a tab, or the one that has the keyboard, through frames of any site.
import { randomUUID } from 'node:crypto'
import type { Protocol } from 'devtools-protocol'
import type { Box } from '../../../shared/steering'
import type { BrowserTab } from '../../browsers/browser-tab'
import type { CdpSession } from '../../browsers/connection'
import { findInPage, PageObject, runInPage } from '../../browsers/page-script'
import { ignore } from '../../system/deadline'
import {
  controlAround,
  elementFacts,
  focusedElement,
  LABEL_LENGTH,
  readViewport,
  workedByEnter,
  type Viewport,
} from './page-scripts'

const ANSWER_MS = 5000

export interface Point {
  x: number
  y: number
}

/** An element, in a frame of the host's own CDP session `session`. */
export interface Handle {
  session: CdpSession
  objectId: string
  /** The frame that it is in, where that is known. */
  frameId?: string
  /** The cross-site frame's element that it is in, and where that frame begins in the tab's viewport. */
  within?: { frame: Handle; offset: Point }
}

export interface Control {
  /** The same for as long as it is the same element. */
  identity: string
  role: string
  /** Its accessible name, and the start of its text. */
  name: string
  text: string
  isTextField: boolean
  box: Box
}

/** Use it through `withFinder`, which lets the page free the elements afterwards. */
export class ElementFinder {
  readonly #objectGroup = randomUUID()
  readonly #sessions = new Set<CdpSession>()

  constructor(private readonly tab: BrowserTab) {}

  /** `point` is in the CSS pixels of the tab's viewport. */
  async at(point: Point, session = this.tab.session, within?: Handle['within']): Promise<Handle | null> {
    const { pageLeft, pageTop, width, height } = await this.viewport(session)
    const [x, y] = [point.x - (within?.offset.x ?? 0), point.y - (within?.offset.y ?? 0)]
    if (x < 0 || y < 0 || x >= width || y >= height) return within?.frame ?? null
    const inDocument = { x: Math.floor(x + pageLeft), y: Math.floor(y + pageTop) }
    const { backendNodeId, frameId } = await session.send('DOM.getNodeForLocation', inDocument, ANSWER_MS)
    const hit = { ...(await this.resolve(session, backendNodeId)), frameId, within }
    const inner = await this.#crossSiteFrameOf(hit, await this.#nodeOf(hit))
    return inner ? this.at(point, inner.session, inner.within) : this.#related(hit, controlAround, [LABEL_LENGTH])
  }

  /** The control that the key would work. */
  async workedBy(key: 'Enter' | 'Space'): Promise<Handle | null> {
    const focused = await this.#focusedIn(await this.#documentOf(this.tab.session))
    return focused && key === 'Enter' ? this.#related(focused, workedByEnter, []) : focused
  }

  async describe(handle: Handle): Promise<Control> {
    const { session, objectId, within } = handle
    const [node, facts, { nodes }, measured, viewport] = await Promise.all([
      this.#nodeOf(handle),
      this.valueOf(handle, elementFacts),
      session.send('Accessibility.getPartialAXTree', { objectId, fetchRelatives: false }, ANSWER_MS),
      // A form's submit button may be hidden, and has no box then.
      session.send('DOM.getBoxModel', { objectId }, ANSWER_MS).catch(ignore),
      this.viewport(),
    ])
    const span = (axis: 'x' | 'y', size: number): [number, number] => {
      const edges = (measured?.model.border ?? [0, 0]).filter((_, index) => index % 2 === (axis === 'x' ? 0 : 1))
      const fractions = edges.map((edge) => Math.min(1, Math.max(0, (edge + (within?.offset[axis] ?? 0)) / size)))
      return [Math.min(...fractions), Math.max(...fractions) - Math.min(...fractions)]
    }
    const [[x, width], [y, height]] = [span('x', viewport.width), span('y', viewport.height)]
    const role = String(nodes[0]?.role?.value ?? 'none')
    return {
      identity: `${session.id} ${node.backendNodeId}`,
      role: role === 'none' || role === 'generic' ? facts.tag : role,
      name: String(nodes[0]?.name?.value ?? '').trim(),
      text: facts.text,
      isTextField: facts.isTextField,
      box: { x, y, width, height },
    }
  }

  viewport(session = this.tab.session): Promise<Viewport> {
    return runInPage(session, readViewport, [], { timeoutMs: ANSWER_MS })
  }

  async resolve(session: CdpSession, backendNodeId: number): Promise<Handle> {
    this.#sessions.add(session)
    const { object } = await session.send(
      'DOM.resolveNode',
      { backendNodeId, objectGroup: this.#objectGroup },
      ANSWER_MS,
    )
    return { session, objectId: object.objectId ?? '' }
  }

  valueOf<This, Value>({ session, objectId }: Handle, script: (this: This) => Value): Promise<Value> {
    return runInPage(new PageObject<This>(session, objectId), script, [], { timeoutMs: ANSWER_MS })
  }

  release(): void {
    for (const session of this.#sessions)
      session.send('Runtime.releaseObjectGroup', { objectGroup: this.#objectGroup }).catch(ignore)
  }

  async #related<This, Args extends unknown[]>(
    handle: Handle,
    script: (this: This, ...args: Args) => Element | null | undefined,
    args: Args,
  ): Promise<Handle | null> {
    const subject = new PageObject<This>(handle.session, handle.objectId)
    const found = await findInPage(subject, script, args, { timeoutMs: ANSWER_MS })
    return found ? { ...handle, objectId: found.objectId } : null
  }

  async #nodeOf({ session, objectId }: Handle): Promise<Protocol.DOM.Node> {
    return (await session.send('DOM.describeNode', { objectId }, ANSWER_MS)).node
  }

  async #documentOf(session: CdpSession): Promise<Handle> {
    this.#sessions.add(session)
    const found = await findInPage(session, () => document, [], {
      objectGroup: this.#objectGroup,
      timeoutMs: ANSWER_MS,
    })
    return { session, objectId: found?.objectId ?? '' }
  }

  async #focusedIn(root: Handle): Promise<Handle | null> {
    const focused = await this.#related(root, focusedElement, [])
    if (!focused) return null
    const node = await this.#nodeOf(focused)
    const sameSite = node.contentDocument?.backendNodeId
    if (sameSite) return this.#focusedIn({ ...focused, ...(await this.resolve(focused.session, sameSite)) })
    const inner = await this.#crossSiteFrameOf(focused, node)
    return inner ? this.#focusedIn({ ...(await this.#documentOf(inner.session)), within: inner.within }) : focused
  }

  /** The CDP session inside the element, if it is a cross-site frame. */
  async #crossSiteFrameOf(frame: Handle, node: Protocol.DOM.Node): Promise<Pick<Handle, 'session' | 'within'> | null> {
    if (!node.frameId || node.contentDocument || node.localName === 'html') return null
    const isInside = async (session: CdpSession): Promise<CdpSession> => {
      const { frameTree } = await session.send('Page.getFrameTree', undefined, ANSWER_MS)
      if (frameTree.frame.id !== node.frameId) throw new Error('Another frame.')
      return session
    }
    const session = await Promise.any([...frame.session.children].map(isInside))
    const { model } = await frame.session.send('DOM.getBoxModel', { objectId: frame.objectId }, ANSWER_MS)
    const [x = 0, y = 0] = model.content
    const outer = frame.within?.offset ?? { x: 0, y: 0 }
    return { session, within: { frame, offset: { x: outer.x + x, y: outer.y + y } } }
  }
}

export async function withFinder<Result>(
  tab: BrowserTab,
  job: (finder: ElementFinder) => Promise<Result>,
): Promise<Result> {
  const finder = new ElementFinder(tab)
  try {
    return await job(finder)
  } finally {
    finder.release()
  }
}
