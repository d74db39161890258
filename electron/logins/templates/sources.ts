// What `template save --from` can name.
import { readdirSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute } from 'node:path'
import { Refusal } from '../../../shared/refusal'
import type { SavedTemplate, SaveTemplateRequest } from '../../../shared/sessions'
import { accessRemedy } from '../../browsers/chrome/everyday'
import type { Pool } from '../../sessions/pool'
import type { Session } from '../../state/model'
import { hasOwnLogins } from '../../state/session-kind'
import { profileIn } from '../profile-files'
import { unreadWarnings } from '../session-logins'
import { siteNames } from '../sites'
import { readLoginsFile } from '../storage-state'
import type { Source } from './draft'
import { checkTemplateName } from './templates'

async function sessionSource({ logins }: Pool, session: Session): Promise<Source> {
  const { key } = session
  if (!hasOwnLogins(session))
    throw new Refusal('conflict', `${key} has no logins of its own: it uses those of a browser that others share.`)
  if (!logins.isSeeded(key)) throw new Refusal('conflict', `${key} has no logins yet: its browser has never run.`)
  const kept = await logins.current(session)
  return {
    profile: kept.folder.profile,
    logins: kept.logins,
    isInFiles: (id) => kept.isInFiles(id),
    warnings: unreadWarnings(kept),
  }
}

const expanded = (path: string): string => path.replace(/^~(?=$|[\\/])/, homedir())

function pathSource(from: string): Source {
  const path = expanded(from)
  const stats = isAbsolute(path) ? statSync(path, { throwIfNoEntry: false }) : undefined
  if (!stats) {
    const remedy = 'Name a session from `tabyard ls`, or the full path of a Chrome profile or a file of logins.'
    throw new Refusal('not-found', `There is no session, folder or file ${JSON.stringify(from)}. ${remedy}`)
  }
  if (!stats.isDirectory()) return { logins: readLoginsFile(path) }
  // Throws for a folder that may not be read, which would otherwise look like one with no profile.
  readdirSync(path)
  const profile = profileIn(path)
  if (profile) return { profile }
  throw new Refusal(
    'bad-request',
    `${path} is not a Chrome profile. Its path is under "Profile Path" in chrome://version.`,
  )
}

async function explainingAccess<Result>(from: string, save: () => Promise<Result>): Promise<Result> {
  try {
    return await save()
  } catch (error) {
    const remedy = accessRemedy(error)
    const { path = '' } = error as NodeJS.ErrnoException
    throw remedy && path.startsWith(from) ? new Refusal('forbidden', `Cannot read ${path}. ${remedy}`) : error
  }
}

export async function saveTemplate(pool: Pool, request: SaveTemplateRequest): Promise<SavedTemplate> {
  const { store, settings } = pool.deps
  const { name, from = settings.current.sourceProfile } = request
  checkTemplateName(name)
  const options = { sites: request.sites && siteNames(request.sites), merge: request.merge, force: request.force }
  if (!from) throw new Refusal('bad-request', 'Say where the logins are with --from, or set "sourceProfile".')
  const sessions = [...store.state.sessions.values()]
  const { key } = store.state.sessions.get(from) ?? sessions.find((session) => session.name === from) ?? {}
  if (key === undefined)
    return explainingAccess(expanded(from), () => pool.templates.save(name, pathSource(from), options))
  return pool.withProfile(key, async () =>
    pool.templates.save(name, await sessionSource(pool, pool.session(key)), options),
  )
}
