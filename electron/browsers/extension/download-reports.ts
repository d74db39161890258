import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { ignore } from '../../system/deadline'
import type { Params } from '../message'
import type { SharedBrowser } from './browser-methods'

/** The name that the site gave. Chrome's list has only the saved one, which is `a (1).txt` where `a.txt` was taken. */
export function suggestedName(path: string): string {
  const plain = basename(path).replace(/ \(\d+\)(?=(\.[^. ]+)*$)/, '')
  return existsSync(join(dirname(path), plain)) ? plain : basename(path)
}

/** Turns a page's download events into the browser's, and adds where Chrome put the file. */
export function reportDownloads({ link, root, tabsById }: SharedBrowser): void {
  const urlsByGuid = new Map<unknown, string>()

  async function progress(params: Params): Promise<void> {
    const url = urlsByGuid.get(params.guid)
    if (url === undefined) return
    if (params.state !== 'inProgress') urlsByGuid.delete(params.guid)
    const saved = params.state === 'completed' ? await link.ask('download', { url }).catch(ignore) : undefined
    root.emit('Browser.downloadProgress', { ...params, filePath: saved?.path })
  }

  link.on('downloaded', ({ tab, url, path, bytes, isComplete }) => {
    const frameId = tabsById.get(tab)?.page.info.targetId
    if (frameId === undefined) return
    const guid = randomUUID()
    const outcome = isComplete ? { state: 'completed', filePath: path } : { state: 'canceled' }
    root.emit('Browser.downloadWillBegin', { frameId, guid, url, suggestedFilename: suggestedName(path) })
    root.emit('Browser.downloadProgress', { guid, totalBytes: bytes, receivedBytes: bytes, ...outcome })
  })

  link.on('event', ({ method, params }) => {
    if (method === 'Page.downloadProgress') return void progress(params)
    // A download from a cross-site frame is reported by the frame and by its page.
    if (method !== 'Page.downloadWillBegin' || urlsByGuid.has(params.guid)) return
    urlsByGuid.set(params.guid, String(params.url))
    root.emit('Browser.downloadWillBegin', params)
  })
}
