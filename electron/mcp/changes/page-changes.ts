// Adds `### Changes` to the results of one owner's tools, so that its next action needs no snapshot.
import type { Page, Request, Response } from 'playwright-core'
import { clip, count } from '../../../shared/words'
import { ignore } from '../../system/deadline'
import type { ToolSet } from '../playwright'
import type { ToolResult } from '../protocol'
import { describeChanges, describePage } from './describe'
import { parseSnapshot, type Node } from './snapshot'

const SECTION_LENGTH = 2000
const ERRORS_SHOWN = 4
const ERROR_LENGTH = 160
const SNAPSHOT_MS = 5000

/** The server takes no snapshot after most calls of these, so one is taken for them. */
const UNSEEN_ACTIONS = /^browser_(type|fill_form|press_key|handle_dialog|mouse_up)$/
/** The server's snapshot for these is no action's. An agent that asks for the whole one has seen it. */
const LOOKS = /^browser_(snapshot|find|run_code\w*|verify\w*|stop_recording)$/
const NAVIGATES = /^browser_(navigate\w*|reload|tabs)$/

/** A snapshot, which is parsed only if it is ever compared. */
interface Seen {
  snapshot: string
  nodes?: Node[]
  /** The page's address up to its query, and how many documents the tab had loaded. */
  document: string
}

interface WatchedCall {
  name: string
  input: Record<string, unknown>
  /** The page may have changed under the agent, so any tool's result says how. */
  isStale: boolean
  /** Nobody reads the result of a cancelled call, so its changes stay for the next. */
  signal: AbortSignal
}

/** What is known of one tab. */
interface Watched {
  documents: number
  /** The latest whole snapshot that anybody took. */
  latest?: Seen
  /** What the agent was last told of. */
  baseline?: Seen
  /** A snapshot of a part of the page has replaced the refs of the whole. */
  hasLostRefs?: boolean
}

/** Collects the page's errors, and the failures of requests that begin from now on. */
function collectErrors(page: Page): () => string[] {
  const errors: string[] = []
  const begun = new WeakSet<Request>()
  const failed = (request: Request, cause: string | number): void =>
    void (begun.has(request) && errors.push(`Request failed (${cause}): ${request.method()} ${request.url()}`))
  const onError = (error: Error): void => void errors.push(`Page error: ${error.message}`)
  const onRequest = (request: Request): void => void begun.add(request)
  const onResponse = (response: Response): void =>
    void (response.status() >= 400 && failed(response.request(), response.status()))
  const onFailed = (request: Request): void => {
    const cause = request.failure()?.errorText ?? ''
    if (cause !== 'net::ERR_ABORTED') failed(request, cause)
  }
  page.on('pageerror', onError).on('request', onRequest).on('response', onResponse).on('requestfailed', onFailed)
  return () => {
    page.off('pageerror', onError).off('request', onRequest).off('response', onResponse).off('requestfailed', onFailed)
    return [...new Set(errors)]
  }
}

export class PageChanges {
  readonly #watchedByPage = new WeakMap<Page, Watched>()

  constructor(private readonly tools: Pick<ToolSet, 'currentPage' | 'isBlocked' | 'redact'>) {}

  /** Notes each whole snapshot that the server takes of the page, which saves taking another. */
  watch(page: Page): void {
    const watched: Watched = { documents: 0 }
    this.#watchedByPage.set(page, watched)
    page.on('domcontentloaded', () => watched.documents++)
    const take = page.ariaSnapshot.bind(page)
    page.ariaSnapshot = async (options) => {
      const snapshot = await take(options)
      if (options?.mode !== 'ai' || options.depth !== undefined) return snapshot
      watched.latest = { snapshot, document: `${watched.documents} ${page.url().replace(/[?#].*/, '')}` }
      watched.hasLostRefs = false
      return snapshot
    }
  }

  /** Runs a tool, and adds the section to its result if it is an action. */
  async around({ name, input, isStale, signal }: WatchedCall, run: () => Promise<ToolResult>): Promise<ToolResult> {
    const first = this.tools.currentPage()
    const isPartial = name === 'browser_snapshot' && (input.target !== undefined || input.depth !== undefined)
    const known = first && this.#watchedByPage.get(first)
    if (first && known?.hasLostRefs && (input.target ?? input.fields ?? input.startTarget)) await this.#snapshot(first)
    const earlier = known?.latest
    const endErrors = first && !LOOKS.test(name) ? collectErrors(first) : (): string[] => []
    let errors: string[] = []
    const result = await run().finally(() => (errors = endErrors()))

    if (known && isPartial) known.hasLostRefs = true

    const page = this.tools.currentPage()
    const watched = page && this.#watchedByPage.get(page)
    if (!page || !watched || result.isError || input._meta) return result
    const wasTaken = (): boolean => watched.latest !== undefined && watched.latest !== earlier
    if (name === 'browser_snapshot' && wasTaken()) watched.baseline = watched.latest
    if (name === 'browser_snapshot' || (LOOKS.test(name) && !isStale)) return result
    const isSwitch = name === 'browser_tabs' && input.action === 'select'
    if (isSwitch || (!wasTaken() && (isStale || UNSEEN_ACTIONS.test(name)))) await this.#snapshot(page)
    if (!wasTaken() || this.tools.isBlocked() || signal.aborted) return result

    const lines = errors.slice(0, ERRORS_SHOWN).map((error) => clip(this.tools.redact(error), ERROR_LENGTH))
    if (errors.length > lines.length) lines.push(`And ${count(errors.length - lines.length, 'more error')}.`)
    const length = SECTION_LENGTH - lines.join('\n').length
    const { baseline, latest } = watched as Watched & { latest: Seen }
    watched.baseline = latest
    const isNewPage = NAVIGATES.test(name) || !baseline || baseline.document !== latest.document
    const options = { length, target: input.target, seesFocus: name === 'browser_press_key' }
    const nodes = isNewPage
      ? describePage(
          this.tools.redact(latest.snapshot),
          this.#nodesOf(latest),
          baseline ? this.#nodesOf(baseline) : [],
          length,
        )
      : describeChanges(this.#nodesOf(baseline), this.#nodesOf(latest), options)
    return withSection(result, ['### Changes', ...lines, ...nodes].join('\n'))
  }

  #nodesOf(seen: Seen): Node[] {
    return (seen.nodes ??= parseSnapshot(this.tools.redact(seen.snapshot)))
  }

  /** A page that shows a dialog does not answer. */
  async #snapshot(page: Page): Promise<void> {
    if (this.tools.isBlocked()) return
    const done = new AbortController()
    const dialog = page.waitForEvent('dialog', { timeout: 0, signal: done.signal })
    await Promise.race([page.ariaSnapshot({ mode: 'ai', timeout: SNAPSHOT_MS }), dialog]).catch(ignore)
    done.abort()
  }
}

function withSection(result: ToolResult, section: string): ToolResult {
  const [first, ...rest] = result.content
  if (first?.type !== 'text') return { ...result, content: [{ type: 'text', text: section }, ...result.content] }
  return { ...result, content: [{ ...first, text: first.text ? `${first.text}\n${section}` : section }, ...rest] }
}
