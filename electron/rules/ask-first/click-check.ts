// `askBeforeClick`: finds the control that an agent's press is on, and asks the person if its name matches.
import { OUTCOME_WORDS } from '../../../shared/approval-words'
import { hasWords } from '../../../shared/ask-rules'
import { messageOf } from '../../../shared/refusal'
import type { SiteRules } from '../../../shared/site-rules'
import { clip } from '../../../shared/words'
import type { BrowserTab } from '../../browsers/browser-tab'
import { CdpError } from '../../browsers/connection'
import { withFinder, type Control } from '../../live-view/elements/element-finder'
import { LABEL_LENGTH } from '../../live-view/elements/page-scripts'
import type { ApprovalDesk } from '../../relay/approvals'
import type { HeldInput, InputCheck } from '../../relay/gate'
import type { Store } from '../../state/store'
import { entriesOf, entriesThatAsk, siteOfPage } from './entries'
import { gestureOf, type Press } from './gestures'

/** An action that asked first, and is not to happen. */
class NotAllowed extends CdpError {}

const labelOf = ({ name, text }: Control): string => name || (text.length <= LABEL_LENGTH ? text : '')

function controlFor(tab: BrowserTab, press: Press): Promise<Control | null> {
  return withFinder(tab, async (finder) => {
    const handle = await (typeof press === 'string' ? finder.workedBy(press) : finder.at(press))
    const control = handle && (await finder.describe(handle))
    return control?.isTextField ? null : control
  })
}

export class ClickCheck implements InputCheck {
  /** How each tab's last press ended, until its release: null if it was let through, or else its error. */
  readonly #lastPressesByTab = new WeakMap<BrowserTab, CdpError | null>()

  constructor(
    private readonly store: Store,
    private readonly approvals: ApprovalDesk,
    private readonly rules: () => SiteRules,
  ) {}

  appliesTo(owner: string): boolean {
    return entriesOf(this.rules(), this.store.state, owner, 'askBeforeClick').length > 0
  }

  async check(
    input: HeldInput,
    signal: AbortSignal,
    untilOpen: () => Promise<void>,
    movedOn: AbortSignal,
  ): Promise<void> {
    const { page: tab } = input
    const gesture = gestureOf(input.command)
    if (!gesture) return
    const last = this.#lastPressesByTab.get(tab)
    if (gesture.phase === 'release') this.#lastPressesByTab.delete(tab)
    if (gesture.phase === 'release' || (gesture.phase === 'character' && last !== undefined)) {
      // A page may act on the release alone, so that of a refused press is refused too.
      if (last) throw last
      return
    }
    try {
      await this.#approve(input, gesture.press, AbortSignal.any([signal, movedOn]), untilOpen)
      if (gesture.phase === 'press') this.#lastPressesByTab.set(tab, null)
    } catch (error) {
      const cause = `Tabyard could not tell whether to ask first, so this was not done. ${messageOf(error)}`
      const refusal = error instanceof NotAllowed ? error : new CdpError(cause)
      if (gesture.phase === 'press') this.#lastPressesByTab.set(tab, refusal)
      throw refusal
    }
  }

  async #approve(
    { owner, page: tab }: HeldInput,
    press: Press,
    signal: AbortSignal,
    untilOpen: () => Promise<void>,
  ): Promise<void> {
    const control = await controlFor(tab, press)
    if (!control) return
    const label = labelOf(control)
    const site = siteOfPage(tab.url)
    const subject = clip(label, 120)
    const action = { owner, site, subject, list: 'askBeforeClick' } as const
    const entries = entriesThatAsk(this.rules(), this.store.state, action, (words) => hasWords(label, words))
    if (entries.length === 0) return
    const verb = typeof press === 'string' ? `Press ${press} on` : 'Click'
    const what = `${verb} the ${JSON.stringify(subject)} ${control.name ? clip(control.role, 30) : 'element'}`
    const { url } = tab
    const isStillThere = async (): Promise<boolean> => {
      await untilOpen()
      // An app may keep a control and change what it is for, which its address shows.
      const now = tab.url === url ? await controlFor(tab, press) : null
      return now?.identity === control.identity && labelOf(now) === label
    }
    const question = { kind: 'click', tab: tab.id, owner, what, site, entries, subject, box: control.box } as const
    const { outcome, note } = await this.approvals.ask(question, signal, isStillThere)
    if (outcome !== 'allowed')
      throw new NotAllowed(`${OUTCOME_WORDS[outcome]}: ${what}.${note ? ` Their note: ${note}` : ''}`)
  }
}
