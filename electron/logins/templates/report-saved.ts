import type { SavedTemplate, SaveTemplateRequest } from '../../../shared/sessions'
import type { ControlClient } from '../../client/control-client'
import { say, warn } from '../../system/terminal'

/** Asks the host to save a template, and prints what was copied. */
export async function saveTemplate(
  host: ControlClient,
  request: SaveTemplateRequest,
  makeDefault = false,
): Promise<void> {
  const { template, copied, warnings } = await host.request<SavedTemplate>('POST', '/api/templates', request)
  const { name } = template
  if (makeDefault) await host.request('PATCH', '/api/settings', { defaultTemplate: name })
  say(`Saved the template "${name}": ${copied.join(', ')}.`)
  for (const warning of warnings) warn(`Warning: ${warning}`)
  if (makeDefault || template.isDefault) say('New sessions start from it.')
  else say(`Use it with --template ${name}, or with \`tabyard config set defaultTemplate ${name}\`.`)
}
