// The browser-level commands, which `chrome.debugger` has none of.
import { ignore } from '../../system/deadline'
import { CdpError } from '../connection'
import type { Params } from '../message'
import type { Link } from './link'
import type { SharedTab } from './shared-tab'
import type { Subject, VirtualSession } from './virtual-session'

/** What these commands need of the extension's transport. */
export interface SharedBrowser {
  readonly link: Link
  readonly hello: { product: string; userAgent: string }
  readonly contextId: string
  readonly root: VirtualSession
  readonly tabsById: ReadonlyMap<number, SharedTab>
  reportTabs(): void
  openTab(url: string, placement: { background: boolean; newWindow: boolean }): Promise<SharedTab>
}

type BrowserCommand = (browser: SharedBrowser, params: Params) => object | void | Promise<object | void>

function find({ tabsById }: SharedBrowser, { targetId }: Params): { tab: SharedTab; subject: Subject } {
  for (const tab of tabsById.values()) {
    const subject = tab.subjects.find(({ info }) => info.targetId === targetId)
    if (subject) return { tab, subject }
  }
  throw new CdpError('No target with given id found', -32602)
}

export const browserCommands = new Map<string, BrowserCommand>(
  Object.entries({
    'Browser.getVersion': ({ hello: { product, userAgent } }) => ({
      protocolVersion: '1.3',
      product,
      revision: '',
      userAgent,
      jsVersion: '',
    }),

    'Target.getBrowserContexts': ({ contextId }) => ({ browserContextIds: [], defaultBrowserContextId: contextId }),
    'Target.setDiscoverTargets': ignore,
    'Target.setAutoAttach': (browser) => browser.reportTabs(),

    'Target.getTargets': ({ tabsById }) => ({
      targetInfos: [...tabsById.values()].flatMap(({ subjects }) => subjects.map(({ info }) => info)),
    }),

    async 'Target.getTargetInfo'(browser, params) {
      await find(browser, params).tab.refresh()
      return { targetInfo: find(browser, params).subject.info }
    },

    'Target.attachToTarget': (browser, params) => ({
      sessionId: browser.root.attach(find(browser, params).subject, { isHost: params.isHost === true }).id,
    }),

    async 'Target.createTarget'(browser, { url, background, newWindow }) {
      const tab = await browser.openTab(String(url), { background: background === true, newWindow: newWindow === true })
      return { targetId: tab.page.info.targetId }
    },

    async 'Target.closeTarget'(browser, params) {
      const { tab, subject } = find(browser, params)
      if (subject !== tab && subject !== tab.page) throw new CdpError("Specified target doesn't support closing")
      await browser.link.ask('close', { tab: tab.id })
      return { success: true }
    },

    'Target.activateTarget': (browser, params) => browser.link.ask('activate', { tab: find(browser, params).tab.id }),

    'Browser.getWindowForTarget': (browser, params) =>
      browser.link.ask('window', { tab: find(browser, params).tab.id }),

    async 'Browser.getWindowBounds'({ link, tabsById }, { windowId }) {
      for (const tab of [...tabsById.keys()]) {
        const window = await link.ask('window', { tab }).catch(ignore)
        if (window && window.windowId === windowId) return { bounds: window.bounds }
      }
      throw new CdpError('Browser window not found')
    },

    // Libraries send these unasked, and fail if they do. The windows, the download folder and the permissions stay the person's.
    'Browser.setWindowBounds': ignore,
    'Browser.setContentsSize': ignore,
    'Browser.setDownloadBehavior': ignore,
    'Browser.resetPermissions': ignore,
  } satisfies Record<string, BrowserCommand>),
)
