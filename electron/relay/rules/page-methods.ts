// What a command on a tab's own session means for ownership and for the gate.

const enables = ['Page', 'Runtime', 'Network', 'Log', 'Performance', 'Audits', 'Inspector', 'Security', 'WebMCP']

/** A library sends these once, to set a page up, and gives up on the page if one fails. */
export const STARTS_PAGE: ReadonlySet<string> = new Set(enables.map((domain) => `${domain}.enable`))

/** Libraries send these, unasked, to every tab that they are shown. So they claim nothing. */
export const LOOKS_ONLY: ReadonlySet<string> = new Set([
  ...STARTS_PAGE,
  ...enables.map((domain) => `${domain}.disable`),
  'Page.getFrameTree',
  'Page.getResourceTree',
  'Page.createIsolatedWorld',
  'Page.addScriptToEvaluateOnNewDocument',
  'Page.setLifecycleEventsEnabled',
  'Page.setInterceptFileChooserDialog',
  'Page.setFontFamilies',
  'Runtime.runIfWaitingForDebugger',
  'Runtime.addBinding',
  'Runtime.releaseObject',
  'Network.setCacheDisabled',
  'Fetch.disable',
  'Target.setAutoAttach',
  'Emulation.setFocusEmulationEnabled',
  'Emulation.setEmulatedMedia',
  'Emulation.setDeviceMetricsOverride',
  'Emulation.setTouchEmulationEnabled',
])

/** These pass while a person has the tab or has paused the agent: without them the page would stall. */
export const KEEPS_PAGE_ALIVE: ReadonlySet<string> = new Set([
  'Fetch.continueRequest',
  'Fetch.continueResponse',
  'Fetch.continueWithAuth',
  'Fetch.failRequest',
  'Fetch.fulfillRequest',
  'Fetch.getResponseBody',
  'Fetch.takeResponseBodyAsStream',
  // Otherwise Chrome would keep a frame of the person's for after the hand-back.
  'Page.screencastFrameAck',
  'Runtime.runIfWaitingForDebugger',
  'Debugger.resume',
  'Target.setAutoAttach',
  'Target.detachFromTarget',
  // Only unwraps a command, which meets the gate in its turn.
  'Target.sendMessageToTarget',
  'Tabyard.requestHelp',
  'Tabyard.takeMessages',
])

/** What also passes on a frame or worker that is still paused, so that it starts with the agent's scripts and routes. */
export function setsUpNewTarget(method: string): boolean {
  return (
    LOOKS_ONLY.has(method) || /^(Fetch\.enable|Page\.setBypassCSP|Emulation\.set|Network\.(set|emulate))/.test(method)
  )
}

/** Libraries send the inputs of a click together, and Playwright may still be describing its element. */
const ONE_GESTURE_MS = 250

/** Whether a client that sends this, so long after an input that still waits, has gone on to something else. */
export function goesOn(
  { method, params }: { method: string; params: Record<string, unknown> },
  afterMs: number,
): boolean {
  if (afterMs <= ONE_GESTURE_MS) return false
  if (method.startsWith('Input.')) return !/Released|keyUp|touchEnd|char/.test(String(params.type))
  return (
    !LOOKS_ONLY.has(method) &&
    !KEEPS_PAGE_ALIVE.has(method) &&
    !/^(IO\.|Network\.get|Target\.get|Runtime\.release)/.test(method)
  )
}
