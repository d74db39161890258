// The few commands on a tab's session that reach beyond the tab, or that need more than its owner's claim.
import { CdpError } from '../../browsers/connection'
import { optionalText } from '../command'
import { setDownloadBehavior } from './browser'
import { act, deny, forward, FORWARDED, hasBrowserAlone, OWN_CHROME, type Call, type Rule, type Rules } from './call'
import { unlessSecretShows } from './seal'

/** Of the browser's own pages, those that show no tabs and touch only the tab that opens them. */
const PLAIN_PAGES = new Set([
  'blank',
  'srcdoc',
  'version',
  'credits',
  'gpu',
  'crash',
  'kill',
  'hang',
  'newtab',
  'new-tab-page',
])

/** `chrome://inspect` and its kin list, drive and close every tab. */
export function isBrowserPage(url: string): boolean {
  if (!URL.canParse(url)) return false
  const { protocol, host, pathname, href } = new URL(url)
  if (protocol === 'view-source:') return isBrowserPage(href.slice(protocol.length).replace(/^(view-source:)+/i, ''))
  return (
    ['about:', 'chrome:', 'edge:', 'devtools:', 'chrome-untrusted:'].includes(protocol) &&
    !PLAIN_PAGES.has(host || pathname)
  )
}

export function checkDestination(call: Call, url: string): void {
  if (!isBrowserPage(url) || hasBrowserAlone(call)) return
  deny(
    call,
    new CdpError(`The browser's own pages can reach other agents' tabs, so they are closed here. ${OWN_CHROME}`),
  )
}

const onSession =
  (rule: (call: Call & { session: NonNullable<Call['session']> }) => ReturnType<Rule>): Rule =>
  (call) =>
    call.session ? rule({ ...call, session: call.session }) : forward(call)

const navigate: Rule = (call) => {
  if (call.session?.tab) call.services.openBrowsers.health.probe(call.session.tab)
  return forward(call)
}

const screenshot: Rule = (call) =>
  call.session?.tab?.screenshots.inTurn(async () => {
    if (call.channel.closed) return
    await unlessSecretShows(call)
    await call.channel.ended(call.id)
    return FORWARDED
  }) ?? unlessSecretShows(call)

const resume: Rule = onSession((call) => {
  const { virtual, session, id, method, params } = call
  if (session.target.settingUp) return session.target.settingUp.then(() => resume(call))
  session.waitingForDebugger = false
  session.native.forward(id, method, params)
  // Puppeteer resumes the tab before it has attached to the page beneath it.
  if (session.target === session.tab?.page) virtual.views.send(session.tab, 'resumed')
  return FORWARDED
})

export const pageRules: Rules = {
  'Page.navigate'(call) {
    checkDestination(call, optionalText(call.params, 'url') ?? '')
    return navigate(call)
  },
  'Page.reload': navigate,
  'Page.navigateToHistoryEntry': navigate,
  'Page.captureScreenshot': screenshot,

  'Page.bringToFront': onSession((call) => {
    if (call.client.foreground) return forward(call)
    // Nothing is raised, but the agent has chosen this tab.
    act(call)
  }),

  // Answering is no way to claim: a library that merely sees the tab would do it unasked.
  'Page.handleJavaScriptDialog': onSession((call) => {
    if (call.session.tab && !call.virtual.isDriving(call.session.tab)) throw new CdpError('No dialog is showing')
    return forward(call)
  }),

  'Page.setDownloadBehavior': onSession((call) =>
    setDownloadBehavior(call, call.session.tab?.context ?? call.client.record.context),
  ),

  'Runtime.runIfWaitingForDebugger': resume,
}
