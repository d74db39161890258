import { isAbsolute } from 'node:path'
import { DEFAULT_CONTEXT } from '../../../shared/api'
import type { Browser } from '../../browsers/browser'
import { CdpError } from '../../browsers/connection'
import type { Tab } from '../../state/model'
import { ignore } from '../../system/deadline'
import { INVALID_PARAMS, optionalText, requiredText } from '../command'
import {
  aloneOnly,
  deny,
  each,
  harmless,
  hasBrowserAlone,
  inContext,
  namedContext,
  namedTarget,
  type Call,
  type Rule,
  type Rules,
} from './call'

export async function setDownloadBehavior({ services, client, channel, params }: Call, context: string): Promise<void> {
  const behavior = requiredText(params, 'behavior')
  const asked = optionalText(params, 'downloadPath')
  if (behavior !== 'allow' && behavior !== 'allowAndName' && behavior !== 'deny' && behavior !== 'default') {
    throw new CdpError('Invalid behavior', INVALID_PARAMS)
  }
  if (behavior.startsWith('allow') && !isAbsolute(asked ?? '')) {
    throw new CdpError("downloadPath must be an absolute path on the machine that runs Tabyard's host", INVALID_PARAMS)
  }
  const asker = { owner: client.owner, isLocal: client.socket.isLocal }
  const downloadPath =
    asked && behavior.startsWith('allow')
      ? ((await services.fileCheck?.downloadFolder(asker, asked, behavior === 'allow')) ?? asked)
      : undefined
  return services.downloads.setBehavior(client, context, {
    channel,
    behavior,
    downloadPath,
    eventsEnabled: params.eventsEnabled === true,
  })
}

/** Permissions belong to a context, so they cannot be one agent's where it shares that. */
const permissions: Rule = (call) => {
  const { client, method, params } = call
  const context = namedContext(call)
  if (context !== DEFAULT_CONTEXT || hasBrowserAlone({ ...call, session: undefined }))
    return client.browser.root.call(method, inContext(params, context))
  if (method === 'Browser.resetPermissions') return
  const remedy = 'Make a context of your own, connect with ?isolate=1, or use a session.'
  deny(call, new CdpError(`${method} would apply to other agents' tabs in this cookie jar. ${remedy}`))
}

async function isInWindow(browser: Browser | undefined, tab: Tab, windowId: unknown): Promise<boolean> {
  const targetId = browser?.tabsById.get(tab.id)?.pageId
  const window = targetId && (await browser?.root.send('Browser.getWindowForTarget', { targetId }).catch(ignore))
  return Boolean(window) && (window as { windowId: number }).windowId === windowId
}

/** The caller's tab in the window that the command names. Window ids are per browser, and its tabs may be in several. */
async function tabInWindow({
  services,
  client,
  session,
  params,
}: Call): Promise<{ tab: Tab; browser: Browser } | undefined> {
  const own = [...services.store.state.tabs.values()].filter((tab) => tab.owner === client.owner)
  for (const tab of own.sort((a, b) => Number(b.id === session?.tab?.id) - Number(a.id === session?.tab?.id))) {
    const browser = services.openBrowsers.browsersById.get(tab.browser)
    if (browser && (await isInWindow(browser, tab, params.windowId))) return { tab, browser }
  }
  return undefined
}

/** Does nothing to a window with others' tabs in it. An error would fail Playwright's `setViewportSize`, whose emulation works regardless. */
const resize: Rule = async (call) => {
  const { services, client, method, params } = call
  const found = await tabInWindow(call)
  if (!found) return
  for (const tab of services.store.state.tabs.values()) {
    const isForeign =
      tab.owner !== client.owner && tab.browser === found.tab.browser && tab.context === found.tab.context
    if (isForeign && (await isInWindow(found.browser, tab, params.windowId))) return
  }
  const { windows } = services.openBrowsers.browsersById.get(found.browser.id) ?? {}
  const send = (): Promise<object> => found.browser.root.call(method, params)
  return windows ? windows.resize(found.tab.context, Number(params.windowId), send) : send()
}

export const browserRules: Rules = {
  'Browser.getVersion': ({ client, session }) => (session?.target.browser ?? client.browser).version,

  async 'Browser.close'({ services, client, channel, id }) {
    await services.actions.closeTabsOf(client.owner)
    channel.reply(id, {})
    client.close(1000, 'Browser.close')
    client.launch?.onBrowserClose()
  },

  'Browser.setDownloadBehavior': (call) => setDownloadBehavior(call, namedContext(call)),
  'Browser.cancelDownload': ({ services, client, params }) =>
    services.downloads.cancel(client, requiredText(params, 'guid')),

  'Browser.getWindowForTarget'(call) {
    const { browser, info } = namedTarget(call)
    return browser.root.send('Browser.getWindowForTarget', { targetId: info.targetId })
  },
  'Browser.getWindowBounds': harmless,
  'Browser.setWindowBounds': resize,
  'Browser.setContentsSize': resize,

  ...each('Browser', 'grantPermissions setPermission resetPermissions', permissions),
  ...each('Browser', 'getHistogram getHistograms getGlobalPrivacyControl', harmless),
  ...each('Browser', 'crash crashGpuProcess executeBrowserCommand getBrowserCommandLine setDockTile', aloneOnly),
  ...each('Browser', 'addMockCamera addPrivacySandboxEnrollmentOverride setGlobalPrivacyControl', aloneOnly),
}
