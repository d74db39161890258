// The dashboard's files, and the one-time codes that sign it in.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { getMimeType } from 'hono/utils/mime'
import { tokenRequest } from '../../shared/api'
import { Refusal } from '../../shared/refusal'
import { bodyOf, type App } from '../http/app'
import type { Guard } from '../http/guard'
import { newSecret } from '../http/tokens'
import { packageRoot } from '../system/package'

interface Deps {
  guard: Guard
  http: App
}

const CODE_LIFE_MS = 10 * 60_000
const FILE_PATH = /^(\/assets)?\/\w[\w.-]*$/

export function serveDashboard({ guard, http }: Deps): void {
  const expiriesByCode = new Map<string, number>()

  /** @internal A one-time code for the link of `tabyard open`. */
  http.post('/api/codes', (context) => {
    for (const [code, expiry] of expiriesByCode) if (expiry < Date.now()) expiriesByCode.delete(code)
    const code = newSecret()
    expiriesByCode.set(code, Date.now() + CODE_LIFE_MS)
    return context.json({ code })
  })

  /** @internal Trades that code for the control token. */
  http.post('/token', async (context) => {
    const { code } = await bodyOf(context, tokenRequest)
    const expiry = expiriesByCode.get(code) ?? 0
    expiriesByCode.delete(code)
    if (expiry < Date.now())
      throw new Refusal('unauthorized', 'This link has been used or has expired. Run `tabyard open` for a new one.')
    return context.json({ token: guard.tokens.control })
  })

  /** @internal The dashboard's files. */
  http.get('*', async (context) => {
    const path = context.req.path === '/' ? '/index.html' : context.req.path
    const file = FILE_PATH.test(path)
      ? await readFile(join(packageRoot, 'out', 'renderer', path)).catch(() => null)
      : null
    if (file) return context.body(file, 200, { 'Content-Type': getMimeType(path) ?? 'application/octet-stream' })
    if (path === '/index.html')
      throw new Refusal('unavailable', 'The dashboard has not been built. Run `npm run build`.')
    return context.notFound()
  })
}
