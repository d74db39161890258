import { constants } from 'node:fs'
import { copyFile, link, mkdir, readdir, rm, stat } from 'node:fs/promises'
import { basename, join, parse } from 'node:path'
import type { Protocol } from 'devtools-protocol'
import { DEFAULT_CONTEXT } from '../../shared/api'
import { messageOf } from '../../shared/refusal'
import type { Browser } from '../browsers/browser'
import { CdpError } from '../browsers/connection'
import type { Store } from '../state/store'
import { ignore } from '../system/deadline'
import { downloadsFolder } from '../system/downloads-folder'
import { errorCode } from '../system/stored-file'
import type { Channel } from './channel'
import type { Client } from './client'
import type { Emit } from './events'

export interface DownloadRequest extends Omit<Protocol.Browser.SetDownloadBehaviorRequest, 'browserContextId'> {
  /** Where its events go. */
  channel: Pick<Channel, 'notify'>
}

interface Download {
  browser: Browser
  tab: string
  context: string
  owner: string | null
  name: string
  requests: DownloadRequest[]
}

const ENDED_KEPT = 1000
const LEFTOVER_LIFE_MS = 7 * 24 * 3_600_000

/** Removes what a crash left half done, and what could not be delivered and was never fetched. */
async function prune(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name)
    if (Date.now() - (await stat(path)).mtimeMs > LEFTOVER_LIFE_MS) await rm(path)
  }
}

/** Links or copies, and never replaces: a taken name gets a number, as in Chrome. */
async function place(source: string, folder: string, filename: string): Promise<string> {
  await mkdir(folder, { recursive: true })
  const { name, ext } = parse(basename(filename))
  for (let number = 0; ; number++) {
    const path = join(folder, number === 0 ? name + ext : `${name} (${number})${ext}`)
    try {
      await link(source, path).catch(() => copyFile(source, path, constants.COPYFILE_EXCL))
      return path
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error
    }
  }
}

/**
 * Chrome has one download folder per context, and the last caller wins. So the relay keeps that folder,
 * and brings each file to where its tab's owner asked for it.
 */
export class Downloads {
  readonly #requestsByClient = new Map<Client, Map<string, DownloadRequest>>()
  readonly #downloadsByGuid = new Map<string, Download>()
  /** The latest downloads that have ended. Cancelling one does nothing, as in Chrome. */
  readonly #ownersByEndedGuid = new Map<string, string | null>()

  constructor(
    private readonly store: Store,
    private readonly emit: Emit,
    private readonly folder: string,
  ) {
    prune(folder).catch(ignore)
  }

  follow(browser: Browser): void {
    this.redirect(browser, undefined)
    browser.root.on('Browser.downloadWillBegin', (event) => this.#begin(browser, event))
    browser.root.on('Browser.downloadProgress', (event) => void this.#progress(event))
    browser.on('closed', () => {
      for (const [guid, download] of this.#downloadsByGuid) {
        if (download.browser === browser)
          void this.#progress({ guid, state: 'canceled', totalBytes: 0, receivedBytes: 0 })
      }
    })
  }

  /** Has Chrome save a context's downloads in the relay's folder. */
  redirect(browser: Browser, browserContextId: string | undefined): void {
    if (!this.#isLocal(browser)) return
    const downloadPath = this.folder
    browser.root
      .send('Browser.setDownloadBehavior', {
        behavior: 'allowAndName',
        browserContextId,
        downloadPath,
        eventsEnabled: true,
      })
      .catch(ignore)
  }

  /** Notes where this client wants the downloads of a context. */
  async setBehavior(client: Client, context: string, request: DownloadRequest): Promise<void> {
    if (client.closed) return
    if (!this.#requestsByClient.has(client)) client.on('closed', () => this.#requestsByClient.delete(client))
    this.#requestsByClient.set(
      client,
      (this.#requestsByClient.get(client) ?? new Map<string, DownloadRequest>()).set(context, request),
    )
    if (this.#isLocal(client.browser)) return
    // The files are on another machine, or in the person's own folder: the command is passed on as it is.
    const { behavior, downloadPath } = request
    const browserContextId = context === DEFAULT_CONTEXT ? undefined : context
    await client.browser.root.send('Browser.setDownloadBehavior', {
      behavior,
      downloadPath,
      browserContextId,
      eventsEnabled: true,
    })
  }

  async cancel(client: Client, guid: string): Promise<void> {
    if (this.#ownersByEndedGuid.get(guid) === client.owner) return
    const download = this.#downloadsByGuid.get(guid)
    if (download?.owner !== client.owner) throw new CdpError('No download item found for the given GUID')
    await this.#cancel(guid, download)
  }

  isRunningIn(tab: string): boolean {
    return [...this.#downloadsByGuid.values()].some((download) => download.tab === tab)
  }

  #isLocal(browser: Browser): boolean {
    const kind = this.store.state.browsers.get(browser.id)?.kind
    return kind === 'shared' || kind === 'session'
  }

  /** Any other remote's paths are of another machine, and must not be read on this one. */
  #isPersonsOwn({ id }: Browser): boolean {
    const { browsers, remotes } = this.store.state
    return browsers.get(id)?.kind === 'extension' || remotes.get(id)?.isEveryday === true
  }

  async #cancel(guid: string, { browser, context }: Download): Promise<void> {
    await browser.root.send('Browser.cancelDownload', {
      guid,
      browserContextId: context === DEFAULT_CONTEXT ? undefined : context,
    })
  }

  #begin(browser: Browser, event: Protocol.Browser.DownloadWillBeginEvent): void {
    const tab = this.store.state.tabs.get(browser.tabsByFrame.get(event.frameId)?.id ?? '')
    // Not even the name of a private tab's download may reach the timeline.
    if (!tab && browser.hidesOtherTabs) return
    // What a person downloads is theirs.
    const owner = tab?.controlMode === 'agent' ? tab.owner : null
    const requests = [...this.#requestsByClient].flatMap(([client, byContext]) => {
      if (client.owner !== owner) return []
      // Libraries count a tab from a context that they do not know as one of their default context.
      return byContext.get(tab?.context ?? '') ?? byContext.get(client.record.context) ?? []
    })
    const download = {
      browser,
      tab: tab?.id ?? '',
      context: tab?.context ?? DEFAULT_CONTEXT,
      owner,
      name: event.suggestedFilename,
      requests,
    }
    this.#downloadsByGuid.set(event.guid, download)
    for (const { channel, eventsEnabled } of requests)
      if (eventsEnabled) channel.notify('Browser.downloadWillBegin', event)
    if (requests.length > 0 && requests.every(({ behavior }) => behavior === 'deny'))
      this.#cancel(event.guid, download).catch(ignore)
  }

  async #progress(event: Protocol.Browser.DownloadProgressEvent): Promise<void> {
    const { guid, state } = event
    const download = this.#downloadsByGuid.get(guid)
    if (!download) return
    if (state !== 'inProgress') {
      this.#downloadsByGuid.delete(guid)
      this.#ownersByEndedGuid.set(guid, download.owner)
      for (const old of [...this.#ownersByEndedGuid.keys()].slice(0, -ENDED_KEPT)) this.#ownersByEndedGuid.delete(old)
    }
    const report = (request: DownloadRequest | undefined, outcome?: object): void => {
      if (request?.eventsEnabled) request.channel.notify('Browser.downloadProgress', { ...event, ...outcome })
    }
    if (state === 'completed') this.emit('downloaded', download.tab, download.name)
    // A person's browser saves the file itself, and it stays there: the owner gets a copy.
    const isOurs = this.#isLocal(download.browser)
    const isPersonal = this.#isPersonsOwn(download.browser)
    const source = isOurs ? join(this.folder, basename(guid)) : isPersonal ? event.filePath : undefined
    if (state !== 'completed' || source === undefined) return download.requests.forEach((request) => report(request))

    let isPlaced = true
    for (const request of download.requests.length > 0 ? download.requests : [undefined]) {
      try {
        if (request?.behavior === 'deny') report(request, { state: 'canceled', filePath: undefined })
        else if (!isOurs && (!request || request.behavior === 'default')) report(request)
        else {
          const folder = (request?.behavior !== 'default' && request?.downloadPath) || (await downloadsFolder())
          const filePath = await place(source, folder, request?.behavior === 'allowAndName' ? guid : download.name)
          report(request, { filePath })
          if (download.owner === null) this.emit('saved-for-person', download.tab, filePath)
        }
      } catch (error) {
        isPlaced = false
        report(request, { state: 'canceled', filePath: undefined })
        const message = `The download "${download.name}" could not be delivered (${messageOf(error)}). It is kept for a week as ${source}.`
        this.store.dispatch({
          type: 'notice-posted',
          notice: { id: `download:${guid}`, message, at: Date.now() },
        })
      }
    }
    if (isOurs && isPlaced) await rm(source, { force: true }).catch(ignore)
  }
}
