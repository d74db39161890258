// Questions to a live page. One that spins or shows a dialog does not answer, so each has a deadline.
import { randomUUID } from 'node:crypto'
import { refreshAll, type BrowserTab } from '../../browsers/browser-tab'
import type { CdpSession } from '../../browsers/connection'
import { findInPage, isolatedWorld, PageObject, runInPage } from '../../browsers/page-script'
import { isSecretField } from '../../browsers/secret-fields'
import { ignore } from '../../system/deadline'
import { fieldsOfPage, hasEdits, readContent } from './page-scripts'
import { pageContent, type SavedPage } from './saved-pages'

const ANSWER_MS = 2000
const ANSWER = { timeoutMs: ANSWER_MS }
/** Each costs a navigation when the tab is restored. */
const HISTORY_EACH_WAY = 10
const PICTURE = { format: 'jpeg', quality: 60, optimizeForSpeed: true } as const

function webAddresses(entries: { url: string }[]): string[] {
  return entries.flatMap(({ url }) =>
    /^https?:/.test(url) && URL.canParse(url) ? Object.assign(new URL(url), { username: '', password: '' }).href : [],
  )
}

export async function readPage(tab: BrowserTab, withPicture: boolean): Promise<SavedPage> {
  const { url } = tab
  const [history, content, picture] = await Promise.all([
    tab.session.send('Page.getNavigationHistory', undefined, ANSWER_MS).catch(ignore),
    runInPage(isolatedWorld(tab), readContent, [fieldsOfPage, isSecretField], ANSWER).catch(ignore),
    withPicture ? tab.screenshots.take(PICTURE, ANSWER_MS).catch(ignore) : undefined,
    refreshAll([tab]),
  ])
  const { entries = [], currentIndex = 0 } = history ?? {}
  return {
    url,
    back: webAddresses(entries.slice(0, currentIndex)).slice(-HISTORY_EACH_WAY),
    forward: webAddresses(entries.slice(currentIndex + 1)).slice(0, HISTORY_EACH_WAY),
    content: pageContent.safeParse(content).data ?? null,
    picture: picture ?? undefined,
  }
}

/** Gives a question a handle on an object of the page's own world, and frees what it made. */
async function withObject<Result>(
  session: CdpSession,
  find: () => object,
  ask: (objectId: string, objectGroup: string) => Promise<Result>,
): Promise<Result> {
  const objectGroup = `tabyard ${randomUUID()}`
  const found = await findInPage(session, find, [], { ...ANSWER, objectGroup })
  try {
    return await ask(found?.objectId ?? '', objectGroup)
  } finally {
    session.send('Runtime.releaseObjectGroup', { objectGroup }).catch(ignore)
  }
}

function isAnyPlaying(this: HTMLMediaElement[]): boolean {
  return this.some((media) => {
    try {
      return !media.paused && !media.ended && !media.error
    } catch {
      // The prototypes of <audio> and <video> are among them.
      return false
    }
  })
}

/** The heap is searched, as `new Audio()` is in no DOM. */
function documentPlays(session: CdpSession): Promise<boolean> {
  return withObject(
    session,
    () => HTMLMediaElement.prototype,
    async (prototypeObjectId, objectGroup) => {
      const { objects } = await session.send('Runtime.queryObjects', { prototypeObjectId, objectGroup }, ANSWER_MS)
      return runInPage(new PageObject<HTMLMediaElement[]>(session, objects.objectId ?? ''), isAnyPlaying, [], ANSWER)
    },
  )
}

/** Whether the page or one of its cross-site frames, such as an embedded player, plays audio or video. */
export async function playsMedia(tab: BrowserTab): Promise<boolean> {
  const frames = [...tab.parts.frames].map((session) => documentPlays(session).catch(ignore))
  return (await Promise.all([documentPlays(tab.session), ...frames])).includes(true)
}

function isHiddenWithin(ms: number): boolean | Promise<boolean> {
  if (document.hidden) return true
  return new Promise((resolve) => {
    document.addEventListener('visibilitychange', () => resolve(document.hidden), { once: true })
    setTimeout(resolve, ms, false)
  })
}

export function turnsHidden(tab: BrowserTab): Promise<boolean> {
  return runInPage(isolatedWorld(tab), isHiddenWithin, [ANSWER_MS], { timeoutMs: ANSWER_MS * 2 }).catch(() => false)
}

/** Whether the page has been edited and would ask before it is left. */
export async function guardsEdits(tab: BrowserTab): Promise<boolean> {
  const { listeners } = await withObject(
    tab.session,
    () => window,
    (objectId) => tab.session.send('DOMDebugger.getEventListeners', { objectId }, ANSWER_MS),
  )
  return (
    listeners.some(({ type }) => type === 'beforeunload') &&
    runInPage(isolatedWorld(tab), hasEdits, [fieldsOfPage], ANSWER)
  )
}

/** Focus alone proves nothing: emulation and an agent's last click both leave a page focused. */
function hadInputWithin(ms: number): boolean {
  if (document.hidden || !document.hasFocus()) return false
  const world = globalThis as { lastInput?: number }
  const note = (): number => (world.lastInput = Date.now())
  if (!world.lastInput)
    for (const type of ['pointermove', 'keydown', 'wheel', 'focus'])
      addEventListener(type, note, { capture: true, passive: true })
  return Date.now() - (world.lastInput ?? note()) < ms
}

/** Whether the page is in front and had input in the last `ms`. It is watched from the first asking, which counts as input. */
export function hadInput(tab: BrowserTab, ms: number): Promise<boolean> {
  return runInPage(isolatedWorld(tab), hadInputWithin, [ms], ANSWER)
}
