// Files that the person downloads in the live view, which may be on another machine than the host.
import { randomUUID } from 'node:crypto'
import { open } from 'node:fs/promises'
import { basename } from 'node:path'
import { Readable } from 'node:stream'
import { Refusal } from '../../shared/refusal'
import type { InputEvent } from '../../shared/watch'
import type { App } from '../http/app'
import type { Relay } from '../relay/relay'

interface Deps {
  relay: Relay
  http: App
}

const LINKS_KEPT = 100

/** `GET /api/downloads/<id>`. `tell` reaches the live views of a tab. */
export function serveDownloads({ relay, http }: Deps, tell: (tab: string, event: InputEvent) => void): void {
  const pathsById = new Map<string, string>()
  relay.on('saved-for-person', (tab, path) => {
    const id = randomUUID()
    pathsById.set(id, path)
    for (const old of [...pathsById.keys()].slice(0, -LINKS_KEPT)) pathsById.delete(old)
    tell(tab, { type: 'downloaded', id, name: basename(path), path })
  })
  /** A file that was downloaded during a take-over. */
  http.get('/api/downloads/:id', async (context) => {
    const file = await open(pathsById.get(context.req.param('id')) ?? '').catch(() => {
      throw new Refusal('not-found', 'That download has been moved or deleted, or its link has expired.')
    })
    const headers = { 'Content-Type': 'application/octet-stream', 'Content-Disposition': 'attachment' }
    return context.body(Readable.toWeb(file.createReadStream()) as ReadableStream, 200, headers)
  })
}
