// What an MCP entry's flags add to its chat's key. `tabyard mcp` and the host must agree on it.
import { createHash } from 'node:crypto'
import { isName } from '../../shared/names'
import type { SessionRequest } from '../../shared/sessions'

export const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 10)

type Flags = Pick<SessionRequest, 'mode' | 'remote' | 'template' | 'fresh'>

/** Sets an entry's session apart from that of another entry in the same chat, such as `@admin` or `:fresh:light`. */
export function suffixFor({ template, fresh, mode = 'chrome', remote }: Flags, variant?: string): string {
  const seed =
    template === undefined ? '' : `@${isName(template) && template.length <= 40 ? template : digest(template)}`
  const place =
    remote === undefined ? mode : `remote-${isName(remote) && remote.length <= 20 ? remote : digest(remote)}`
  return [seed, fresh && ':fresh', place !== 'chrome' && `:${place}`, variant && `:${variant}`].filter(Boolean).join('')
}
