// Gives a new context the logins of a running session.
import type { Pool } from '../sessions/pool'
import { remoteOf } from '../state/session-kind'
import { JarWriter } from './jar-writer'
import { fromData, NO_LOGINS, withEntries, type Logins } from './logins'
import { readCookies, readOrigins, tabsIn, wholeOrigin, type LiveJar } from './origin-pages'
import { plan, resultsOf } from './plan'
import { webOriginOf } from './sites'

/** The logins of a jar that Tabyard does not follow: its cookies and these origins' storage, as if they were new. */
export async function readJar(jar: LiveJar, origins: string[]): Promise<Logins> {
  const found = await readOrigins(jar, [...new Set(origins)].map(wholeOrigin))
  const now = Date.now()
  return fromData({ cookies: await readCookies(jar), origins: found }, () => now)
}

export const openOrigins = (jar: LiveJar): string[] => tabsIn(jar).flatMap(({ url }) => webOriginOf(url) ?? [])

/** Returns what could not be set, in words. */
export async function copyLoginsTo(pool: Pool, key: string, from: LiveJar, to: LiveJar): Promise<string[]> {
  const { store, relay } = pool.deps
  const kept = pool.logins.running(key)
  await kept?.keep({ isThorough: true })
  const source = kept?.logins ?? (await readJar(from, openOrigins(from)))
  const unwritten = new Map(withEntries(NO_LOGINS, resultsOf(plan(source, NO_LOGINS, { sites: null }))))
  const writer = new JarWriter(to, unwritten, { isRemote: !!remoteOf(pool.session(key)), relay })
  const stop = store.react(({ after }) => {
    if (after.contexts.has(to.context)) return
    stop()
    writer.close()
  })
  return writer.write(() => false)
}
