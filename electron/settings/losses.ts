// What a change of a setting would delete, and the question before it does.
import { NO_PROFILE_IS_KEPT, type SettingsPreview } from '../../shared/previews'
import { settingsSchema, type Settings } from '../../shared/settings'
import { clip, count } from '../../shared/words'
import { findHost } from '../client/control-client'
import { storedSessions } from '../sessions/registry'
import { Questions } from '../system/questions'
import { readSettings } from '../system/settings-file'
import { warn } from '../system/terminal'

const DAY_MS = 86_400_000

type Losses = SettingsPreview['losses']

/** With no host, only profiles can be lost: the next host deletes them as it starts. */
function profilesLost(home: string, values: Partial<Settings>): Losses {
  if (!('profileTtlDays' in values)) return []
  const [before, days] = [readSettings(home).settings.profileTtlDays, settingsSchema.parse(values).profileTtlDays]
  if (days >= before) return []
  const reason = `delete it with its logins: unused for over ${count(days, 'day')}`
  const lost = storedSessions(home).filter(({ lastUsedAt }) => lastUsedAt + days * DAY_MS <= Date.now())
  return [...lost.map(({ name }) => ({ name, reason })), ...(days === 0 ? [NO_PROFILE_IS_KEPT] : [])]
}

async function lossesOf(home: string, values: Partial<Settings>): Promise<Losses> {
  const host = await findHost(home)
  if (!host) return profilesLost(home, values)
  const body = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value ?? null]))
  return (await host.request<SettingsPreview>('POST', '/api/settings/preview', body)).losses
}

/** Lists the losses, and asks at a terminal. A script is only told, as it has nobody to ask. */
export async function confirmLosses(home: string, values: Partial<Settings>, isAgreed: boolean): Promise<void> {
  const losses = await lossesOf(home, values)
  if (losses.length === 0) return
  warn(
    ['With this setting, Tabyard will:', ...losses.map(({ name, reason }) => `  ${clip(name, 80)}: ${reason}`)].join(
      '\n',
    ),
  )
  const questions = new Questions(isAgreed || !process.stdin.isTTY)
  const isSaved = await questions.ask('Save it anyway?').finally(() => questions.close())
  if (!isSaved) throw new Error('Nothing was changed.')
}
