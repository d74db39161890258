// Puts an approved extension among the browsers, and keeps it and the state informed of each other.
import type { Roster } from '../../../shared/extension'
import type { Interruption, SharedMessage } from '../../../shared/extension-messages'
import { clip, titleOf } from '../../../shared/words'
import { browserOfPairing } from '../../state/pairings'
import { snapshot } from '../../state/snapshot'
import type { Store } from '../../state/store'
import type { OpenBrowsers } from '../open-browsers'
import { ExtensionTransport } from './extension-transport'
import type { Caller } from './pairings'

const ROSTER_DELAY_MS = 50
const TITLE_LENGTH = 60
const DEPARTURES_KEPT = 200

const CAUSES: Record<Exclude<Interruption, 'cancelled'>, [why: string, until: string]> = {
  'browser-page': ['it went to a page that Chrome closes to extensions', 'it is on a web page again'],
  'other-extension': ['another extension, such as a password manager, put a frame in it', 'that frame has gone'],
}

function sendRosters({ link }: Caller, transport: ExtensionTransport, store: Store): void {
  let timer: NodeJS.Timeout | undefined
  let sent = ''
  const send = (): void => {
    timer = undefined
    const owners = snapshot(store.state).owners.filter(({ takesTabs }) => takesTabs)
    const roster: Roster = {
      owners: owners.map(({ id, name, color }) => ({ id, name, color })),
      tabs: [...transport.tabsById.values()].flatMap(({ id, page }) => {
        const tab = store.state.tabs.get(page.info.targetId)
        return tab ? { tab: id, owner: tab.owner, takenOver: tab.controlMode === 'person' } : []
      }),
    }
    if (sent !== (sent = JSON.stringify(roster))) link.send({ type: 'roster', roster })
  }
  const stop = store.react(({ before, after }) => {
    if (before.tabs !== after.tabs || before.clients !== after.clients || before.sessions !== after.sessions)
      timer ??= setTimeout(send, ROSTER_DELAY_MS)
  })
  link.on('closed', () => {
    stop()
    clearTimeout(timer)
  })
  send()
}

function explainInterruptions({ link, key, name }: Caller, store: Store): void {
  const targetsByTab = new Map<number, string>()
  const titlesByGoneTab = new Map<number, string>()
  const causesByTab = new Map<number, string>()
  const post = (subject: string | number, message: string): void =>
    store.dispatch({ type: 'notice-posted', notice: { id: `extension:${key}:${subject}`, message, at: Date.now() } })

  link.on('gone', ({ tab }) => {
    const record = store.state.tabs.get(targetsByTab.get(tab) ?? '')
    targetsByTab.delete(tab)
    if (record) titlesByGoneTab.set(tab, clip(titleOf(record), TITLE_LENGTH))
    const [oldest] = titlesByGoneTab.keys()
    if (titlesByGoneTab.size > DEPARTURES_KEPT && oldest !== undefined) titlesByGoneTab.delete(oldest)
  })
  link.on('interrupted', ({ tab, cause }) => {
    if (cause === 'cancelled')
      return post(
        cause,
        `The debugging bar in ${name} was cancelled, so its tabs are no longer shared. Share them again with the Tabyard button.`,
      )
    const [why, until] = CAUSES[cause]
    const story = `Agents lost the tab “${titlesByGoneTab.get(tab) ?? 'New tab'}” in ${name}, because ${why}.`
    causesByTab.set(tab, story)
    post(tab, `${story} It comes back when ${until}.`)
  })
  link.on('shared', ({ tab, info }) => {
    targetsByTab.set(tab, info.targetId)
    const story = causesByTab.get(tab)
    if (causesByTab.delete(tab)) post(tab, `${story} It is shared again.`)
  })
}

function followChoices(
  { link }: Caller,
  transport: ExtensionTransport,
  store: Store,
  openBrowsers: OpenBrowsers,
): void {
  const arrivalsByTarget = new Map<string, SharedMessage>()
  link.on('shared', (message) => arrivalsByTarget.set(message.info.targetId, message))
  // In the same tick as the tab enters the state, so that no other agent is ever shown one that was meant for somebody.
  const stop = openBrowsers.on('tab-opened', ({ id }) => {
    const arrival = arrivalsByTarget.get(id)
    if (!arrival) return
    arrivalsByTarget.delete(id)
    const { openedBy, owner, takenOver } = arrival
    const opener = arrival.opener === undefined ? undefined : transport.tabsById.get(arrival.opener)?.page.info.targetId
    store.dispatch({ type: 'tab-shared', tab: id, openedBy, owner, takenOver, opener })
  })
  link.on('closed', stop)
  link.on('assign', ({ tab: id, owner }) => {
    const tab = transport.tabsById.get(id)?.page.info.targetId ?? ''
    store.dispatch(
      owner === null
        ? { type: 'tab-released', tab }
        : { type: 'tab-assigned', tab, owner, at: Date.now(), move: crypto.randomUUID() },
    )
  })
}

/** Settles once it is open with its tabs, or has gone. */
export async function addPersonalBrowser(caller: Caller, store: Store, openBrowsers: OpenBrowsers): Promise<void> {
  const { key, name, link, hello } = caller
  const transport = new ExtensionTransport(link, hello)
  explainInterruptions(caller, store)
  followChoices(caller, transport, store, openBrowsers)
  sendRosters(caller, transport, store)
  link.send({ type: 'pairing', key, approved: true })
  // The extension reports the tabs that it was sharing before it says this, so a client that waited sees them all.
  await new Promise((resolve) => {
    link.on('ready', resolve)
    link.on('closed', resolve)
  })
  if (link.closed) return
  const headless = hello.userAgent.includes('Headless')
  await openBrowsers.add(
    { id: browserOfPairing(key), kind: 'extension', name, pid: null, headless, owner: null, personal: true },
    transport,
  )
}
