// What DevTools may ask of an agent's tab.
import type { Params } from '../../browsers/message'

/** DevTools sends these unasked as it opens. Chrome keeps one value for each page, so they would undo the agent's. */
const EMULATION =
  /^Emulation\.|^Network\.(emulateNetworkConditions|overrideNetworkState|setUserAgentOverride)|^Page\.setAdBlockingEnabled$/
/** These reach other tabs, or the whole browser. */
const BEYOND_THE_TAB = /^(Browser|Extensions|SystemInfo|Tethering)\.|^Target\.(?!setAutoAttach$)/
/** The person has asked the debugger to stop somewhere. */
const ASKS_FOR_PAUSE =
  /^Debugger\.(pause|setBreakpoint(ByUrl|OnFunctionCall)?)$|^(DOMDebugger|EventBreakpoints)\.set(?!BreakOnCSP)/

export function refusalOf(method: string): string | undefined {
  if (BEYOND_THE_TAB.test(method)) return `${method} is refused: this DevTools is for one tab alone.`
  if (EMULATION.test(method)) return `${method} is refused: emulation belongs to the tab's agent.`
  return method.startsWith('Input.') ? `${method} is refused: take the tab over in Tabyard to use the page.` : undefined
}

export function asksForPause(method: string, params: Params | undefined): boolean {
  return ASKS_FOR_PAUSE.test(method) || (method === 'Debugger.setPauseOnExceptions' && params?.state !== 'none')
}

/** The agent's new frames and workers must not wait for DevTools. */
export function harmlessParams(method: string, params: Params | undefined): Params | undefined {
  return method === 'Target.setAutoAttach' ? { ...params, waitForDebuggerOnStart: false, flatten: true } : params
}

/** The commands that undo what DevTools has set up in a domain. */
export function cleanUpOf(domain: string): [method: string, params?: Params][] {
  if (domain !== 'Network') return [[`${domain}.disable`]]
  // Disabling `Network` would tell a page that its agent keeps offline that it is online.
  return [
    ['Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }],
    ['Network.setBlockedURLs', { urls: [] }],
    ['Network.setCacheDisabled', { cacheDisabled: false }],
    ['Network.setBypassServiceWorker', { bypass: false }],
    ['Network.setAttachDebugStack', { enabled: false }],
  ]
}
