// Looks for an object in each frame of a tab, out of the page's sight.
import type { Protocol } from 'devtools-protocol'
import type { BrowserTab } from '../../browsers/browser-tab'
import type { CdpSession } from '../../browsers/connection'
import { frameSessions } from '../../browsers/frame-sessions'
import { findInPage, runInPage, type PageObject } from '../../browsers/page-script'

/** A page script: the element that has the focus, if that is in this frame. */
export function focusedHere(): HTMLInputElement | null {
  let field = document.activeElement
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement
  return field && !(field as HTMLIFrameElement).contentWindow && document.hasFocus()
    ? (field as HTMLInputElement)
    : null
}

const frameIds = ({ frame, childFrames = [] }: Protocol.Page.FrameTree): string[] => [
  frame.id,
  ...childFrames.flatMap(frameIds),
]

/** The object that a script gives in any frame. A frame that hangs does not delay one that has the object. */
export function findInFrames<Args extends unknown[], Result>(
  tab: BrowserTab,
  script: (...args: Args) => Result,
  args: NoInfer<Args>,
): Promise<PageObject<Extract<Awaited<Result>, object>> | undefined> {
  const inFrame = async (session: CdpSession, frameId: string) =>
    (await findInPage({ session, frameId }, script, args)) ?? Promise.reject(new Error('This frame does not have it.'))
  const inSession = async (session: CdpSession) => {
    const { frameTree } = await session.send('Page.getFrameTree')
    return Promise.any(frameIds(frameTree).map((frameId) => inFrame(session, frameId)))
  }
  return Promise.any(frameSessions(tab).map(inSession)).catch(() => undefined)
}

/** Runs a script on the element that has the focus. Undefined if none has. */
export async function runOnFocused<Args extends unknown[], Result>(
  tab: BrowserTab,
  script: (this: HTMLInputElement, ...args: Args) => Result,
  args: NoInfer<Args>,
): Promise<Result | undefined> {
  const field = await findInFrames(tab, focusedHere, [])
  return field && runInPage(field, script, args).finally(() => field.release())
}
