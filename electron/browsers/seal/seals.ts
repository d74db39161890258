import { randomBytes } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import type { Tab } from '../../state/model'
import { sealedTabs } from '../../state/seals'
import type { Store } from '../../state/store'
import { ignore, settlesWithin } from '../../system/deadline'
import { Emitter } from '../../system/emitter'
import type { BrowserTab } from '../browser-tab'
import type { CdpSession } from '../connection'
import { frameSessions, onEachFrameSession } from '../frame-sessions'
import { runInEachDocument, WORLD_NAME } from '../page-script'
import { isSecretField } from '../secret-fields'
import { maskFields, maskFocusedField, watchFields } from './field-scripts'
import type { Entry, Secrets } from './secrets'

/** How long the end of a seal waits for a page to mask its fields, and then for it to draw them so. */
const MASK_MS = { answer: 2000, drawing: 100 }

/** A tab that is sealed, or has been. */
export interface Seal {
  readonly tab: BrowserTab
  isOn: boolean
  /** When it was on, as `Date.now()` counts. */
  readonly spans: { from: number; until: number }[]
  /** Set from the seal's start until its secret fields are drawn as dots, which it settles at. */
  masking: Promise<void> | undefined
  /** Whether a secret field has been filled since the seal began. */
  showsSecret: boolean
}

/**
 * Follows which tabs are sealed, and learns the secrets that the person enters in them. Its effect runs before the
 * relay's, so a page has reported and masked its fields before an agent's waiting commands reach it.
 */
export class Seals extends Emitter<{ began: [seal: Seal]; ended: [seal: Seal] }> {
  readonly sealsByTab = new Map<string, Seal>()
  /** Ends the watch of each tab whose seal is on. */
  readonly #endsByTab = new Map<string, () => void>()

  constructor(
    store: Store,
    private readonly secrets: Secrets,
    tabById: (id: string) => BrowserTab | undefined,
  ) {
    super()
    store.react(({ tabs, after: state }) => {
      if (tabs.length === 0) return
      const sealed = sealedTabs(state)
      for (const [id, end] of this.#endsByTab) if (!sealed.has(id)) end()
      for (const id of sealed) {
        const tab = this.#endsByTab.has(id) ? undefined : tabById(id)
        if (tab) this.#begin(tab)
      }
      for (const { key, before, after } of tabs) {
        if (!after) this.sealsByTab.delete(key)
        const tab = !sealed.has(key) && isPersonsOwn(before) && after?.owner && tabById(key)
        // The person may have filled a form before they gave the tab away.
        if (tab) void this.#watch(tab, true, ignore)()
      }
    })
  }

  isOn(tab: string): boolean {
    return this.#endsByTab.has(tab)
  }

  maskFocusedField(tab: BrowserTab): void {
    for (const session of frameSessions(tab)) void runInEachDocument(session, maskFocusedField, [], WORLD_NAME)()
  }

  #begin(tab: BrowserTab): void {
    const span = { from: Date.now(), until: Infinity }
    let markMasked = ignore
    const masking = new Promise<void>((resolve) => (markMasked = resolve))
    const seal = this.sealsByTab.get(tab.id) ?? { tab, isOn: true, spans: [], masking, showsSecret: false }
    this.sealsByTab.set(tab.id, Object.assign(seal, { isOn: true, masking }))
    seal.spans.push(span)
    const stopWatching = this.#watch(tab, false, () => (seal.showsSecret = true))
    this.#endsByTab.set(tab.id, () => {
      this.#endsByTab.delete(tab.id)
      seal.isOn = false
      span.until = Date.now()
      void stopWatching().then(() => {
        if (seal.masking === masking) Object.assign(seal, { masking: undefined, showsSecret: false })
        markMasked()
      })
      this.emit('ended', seal)
    })
    this.emit('began', seal)
  }

  /** Learns the tab's secrets until the returned function is called, which settles once they are drawn as dots. */
  #watch(tab: BrowserTab, sinceLoad: boolean, onSecret: () => void): () => Promise<void> {
    const name = `_${randomBytes(8).toString('hex')}`
    const maskings: Promise<unknown>[] = []
    const watchSession = (session: CdpSession): (() => void) => {
      // Only `Runtime.enable` would put the binding in new documents by itself, and sign-in pages take that for a bot.
      const bind = (): void => {
        session.send('Runtime.removeBinding', { name }).catch(ignore)
        session.send('Runtime.addBinding', { name, executionContextName: WORLD_NAME }).catch(ignore)
      }
      const stops = [
        session.on('Page.frameNavigated', bind),
        session.on('Runtime.bindingCalled', ({ name: called, payload }) => {
          if (called !== name) return
          this.secrets.enter(tab.id, JSON.parse(payload) as Entry)
          onSecret()
        }),
      ]
      const removeScript = runInEachDocument(session, watchFields, [name, isSecretField, sinceLoad], WORLD_NAME)
      bind()
      return () => {
        void removeScript()
        const masked = runInEachDocument(session, maskFields, [], WORLD_NAME)().then(() => {
          for (const stop of stops) stop()
          session.send('Runtime.removeBinding', { name }).catch(ignore)
        })
        maskings.push(masked)
      }
    }
    const stop = onEachFrameSession(tab, watchSession)
    return async () => {
      stop()
      await settlesWithin(Promise.all(maskings), MASK_MS.answer)
      await delay(MASK_MS.drawing, undefined, { ref: false })
    }
  }
}

const isPersonsOwn = (tab: Tab | undefined): boolean =>
  tab?.owner === null && tab.openedBy === 'person' && tab.pastOwners.length === 0 && /^https?:/.test(tab.url)
