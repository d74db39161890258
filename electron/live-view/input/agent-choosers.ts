// File choosers that an agent opened and has not answered. The person who takes the tab over can answer them.
import type { Protocol } from 'devtools-protocol'
import type { BrowserTab } from '../../browsers/browser-tab'
import type { CdpSession } from '../../browsers/connection'
import type { Relay } from '../../relay/relay'

export interface OpenedChooser extends Protocol.Page.FileChooserOpenedEvent {
  session: CdpSession
}

/** An agent that sends one of these has answered its chooser, or has gone on without it. */
const MOVES_ON = /^(DOM\.setFileInputFiles|Page\.(navigate|reload))/

/** Returns a function that takes a tab's chooser, if it has one. */
export function followAgentChoosers(relay: Relay): (tab: BrowserTab) => OpenedChooser | undefined {
  const choosersByTab = new WeakMap<BrowserTab, OpenedChooser>()
  relay.traffic.on('Page.fileChooserOpened', ({ body }, { tab, native }) => {
    if (tab?.record()?.controlMode !== 'agent') return
    choosersByTab.set(tab, { ...(body.params as unknown as Protocol.Page.FileChooserOpenedEvent), session: native })
  })
  relay.on('command', (_client, { tab }, { method, params }) => {
    if (tab && choosersByTab.has(tab) && (params.type === 'mousePressed' || MOVES_ON.test(method)))
      choosersByTab.delete(tab)
  })
  return (tab) => {
    const chooser = choosersByTab.get(tab)
    choosersByTab.delete(tab)
    return chooser
  }
}
