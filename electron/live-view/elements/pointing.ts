// Describes the element that the person points at, for an agent.
import type { Protocol } from 'devtools-protocol'
import { messageOf, Refusal } from '../../../shared/refusal'
import type { Box, ElementSource, Pointed } from '../../../shared/steering'
import { clip } from '../../../shared/words'
import type { BrowserTab } from '../../browsers/browser-tab'
import { isolatedWorld, PageObject, runInPage } from '../../browsers/page-script'
import { withFinder, type ElementFinder, type Handle, type Point } from './element-finder'
import { cropJpeg, uniqueSelector } from './page-scripts'

const PICTURE_MS = 5000
const NAME_LENGTH = 120
const URL_LENGTH = 2000

/** The frames from the tree's root, which is left out, down to this one. */
function pathTo(id: string | undefined, { frame, childFrames = [] }: Protocol.Page.FrameTree): string[] | undefined {
  if (frame.id === id) return []
  for (const child of childFrames) {
    const rest = pathTo(id, child)
    if (rest) return [child.frame.id, ...rest]
  }
  return undefined
}

/** The selectors of the frames around an element, outermost first. */
async function framesAround(finder: ElementFinder, { session, frameId: own, within }: Handle): Promise<string[]> {
  const outer = within
    ? [...(await framesAround(finder, within.frame)), await finder.valueOf(within.frame, uniqueSelector)]
    : []
  const inner = (pathTo(own, (await session.send('Page.getFrameTree')).frameTree) ?? []).map(async (frameId) => {
    const { backendNodeId } = await session.send('DOM.getFrameOwner', { frameId })
    return finder.valueOf(await finder.resolve(session, backendNodeId), uniqueSelector)
  })
  return [...outer, ...(await Promise.all(inner))]
}

/** Cut in a world of the page that its scripts cannot see. A screenshot's own `clip` would undo the agent's viewport. */
async function pictureOf(tab: BrowserTab, box: Box): Promise<string> {
  const data = await tab.screenshots.take({ format: 'jpeg', quality: 90 }, PICTURE_MS)
  return runInPage(isolatedWorld(tab), cropJpeg, [data, box], { timeoutMs: PICTURE_MS })
}

export type FindSource = (tab: BrowserTab, element: PageObject<Element>) => Promise<ElementSource | null>

/** `point` goes from 0 to 1 across the tab's picture. */
export function pointAt(tab: BrowserTab, point: Point, findSource: FindSource): Promise<Pointed> {
  if (tab.dialog) throw new Refusal('conflict', 'The page shows a dialog. Answer it, and point again.')
  return withFinder(tab, async (finder) => {
    const { width, height } = await finder.viewport()
    const handle = await finder.at({
      x: Math.min(point.x * width, width - 1),
      y: Math.min(point.y * height, height - 1),
    })
    if (!handle) throw new Error('There is no element there.')
    const { role, name, text, box } = await finder.describe(handle)
    const [selector, frames, picture, source] = await Promise.all([
      finder.valueOf(handle, uniqueSelector),
      framesAround(finder, handle),
      pictureOf(tab, box).catch(() => null),
      findSource(tab, new PageObject(handle.session, handle.objectId)),
    ])
    const names = { role: clip(role, 60), name: clip(name || text, NAME_LENGTH) }
    return { element: { ...names, selector, frames, picture, url: tab.url.slice(0, URL_LENGTH), source }, box }
  }).catch((error: unknown) => {
    throw new Refusal('conflict', `Nothing could be found at that point. ${messageOf(error)}`)
  })
}
