// The Settings page's fields: each one's label and kind, and how typed text becomes a value.
import { parseNumber } from '../../shared/amounts'
import type { SettingName } from '../../shared/settings'

export type SettingField = { name: SettingName; label: string } & (
  | { kind: 'switch' | 'lines' }
  | { kind: 'numbers'; placeholder?: string }
  /** The setting is `scale` times the number shown. */
  | { kind: 'number'; unit?: string; scale?: number }
  /** `loose` also takes `true`, `false` and numbers as such. */
  | { kind: 'text' | 'loose'; placeholder?: string }
  | { kind: 'choice'; choices: [label: string, value: string | boolean | null][] }
)

// prettier-ignore
export const SETTING_SECTIONS: Record<string, SettingField[]> = {
  General: [
    { name: 'startAtLogin', kind: 'switch', label: 'Start at login' },
    { name: 'port', kind: 'number', label: 'Port' },
    { name: 'requireToken', kind: 'switch', label: 'Require a token' },
    { name: 'defaultBrowser', kind: 'text', label: 'Default browser' },
    { name: 'timelinePictures', kind: 'switch', label: 'Pictures in the timeline' },
    { name: 'holdTimeoutMs', kind: 'number', unit: 'seconds', scale: 1000, label: 'Waiting commands fail after' },
  ],
  Sessions: [
    { name: 'restAfterSeconds', kind: 'number', unit: 'seconds', label: "Rest an idle agent's pages after" },
    { name: 'parkAfterMinutes', kind: 'number', unit: 'minutes', label: "Park an idle agent's Chrome after" },
    { name: 'idleTtlHours', kind: 'number', unit: 'hours', label: 'Stop an idle session after' },
    { name: 'profileTtlDays', kind: 'number', unit: 'days', label: 'Delete an unused profile after' },
    { name: 'maxBrowsers', kind: 'number', label: 'Most browsers at once' },
    { name: 'overflowRemote', kind: 'text', placeholder: 'None', label: 'When all are in use, overflow to' },
    { name: 'defaultTemplate', kind: 'text', placeholder: 'None', label: 'Default template' },
    { name: 'ownPorts', kind: 'numbers', placeholder: 'None', label: "Each worktree's own ports" },
    { name: 'sourceProfile', kind: 'text', placeholder: 'None', label: 'Source profile' },
  ],
  Chrome: [
    { name: 'chrome', kind: 'text', placeholder: 'Found automatically', label: "Chrome's path" },
    { name: 'channel', kind: 'choice', label: 'Channel',
      choices: [['Any', null], ['Chrome', 'chrome'], ['Chrome Beta', 'chrome-beta'], ['Chrome Canary', 'chrome-canary'], ['Edge', 'msedge']] },
    { name: 'headless', kind: 'choice', label: 'Windows',
      choices: [['Where there is a display', null], ['Always', false], ['Never (headless)', true]] },
    { name: 'sandbox', kind: 'choice', label: 'Sandbox',
      choices: [['On, except as root', null], ['On', true], ['Off', false]] },
    { name: 'profileTheme', kind: 'loose', label: 'Window tint' },
    { name: 'windowSize', kind: 'text', placeholder: "Chrome's choice", label: 'Window size' },
    { name: 'windowCascade', kind: 'loose', label: 'Cascade windows' },
    { name: 'launchTimeoutMs', kind: 'number', unit: 'seconds', scale: 1000, label: 'A launch fails after' },
    { name: 'extraChromeArgs', kind: 'lines', label: 'Extra arguments' },
  ],
}

export const SETTING_LABELS = new Map<string, string>(
  Object.values(SETTING_SECTIONS).flatMap((fields) => fields.map(({ name, label }) => [name, label] as const)),
)

export function textOf(field: SettingField, value: unknown): string {
  if (value === undefined) return ''
  if (Array.isArray(value)) return value.join(field.kind === 'lines' ? '\n' : ',')
  return String(field.kind === 'number' ? Number(value) / (field.scale ?? 1) : value)
}

/** Null restores the default. Text that makes no sense goes to the host as it is, which names what is wrong with it. */
export function valueOf(field: SettingField, typed: string): unknown {
  const text = typed.trim()
  if (text === '') return null
  if (field.kind === 'lines') return text.split(/\s*\n\s*/)
  if (field.kind === 'numbers')
    return text.split(/[\s,;]+/).flatMap((word) => (/^\d+$/.test(word) ? Number(word) : word || []))
  if (field.kind === 'number') {
    const number = parseNumber(text)
    if (number === undefined) return text
    return field.scale ? Math.round(number * field.scale) : number
  }
  if (field.kind === 'loose' && /^(true|false|0|[1-9]\d*)$/.test(text)) return JSON.parse(text)
  return text
}
