// `tabyard install`'s part that writes the MCP entries, for someone who has only the app.
import { app, dialog } from 'electron'
import { messageOf } from '../../shared/refusal'
import { knownAgents } from '../install/agents'
import { applyChange, describe, isDone, planChange } from '../install/changes'
import { addHook, describeHook } from '../install/hooks'
import { launcherFor } from '../install/mcp-entry'
import { addSkill, describeSkill } from '../install/skill'
import { resolveHome } from '../system/home'
import { ask } from './dialogs'

export async function setUpAgents(): Promise<void> {
  // macOS runs a fresh download from a path that is gone at the next start.
  if (process.platform === 'darwin' && /^\/Volumes\/|\/AppTranslocation\//.test(app.getAppPath()))
    throw new Error('Move Tabyard to the Applications folder first, and open it from there.')
  const home = resolveHome()
  const launcher = launcherFor(home)
  const outcomes: string[] = []
  for (const agent of knownAgents().filter(({ isPresent }) => isPresent)) {
    const outcome = async (): Promise<string> => {
      const change = planChange(agent, launcher)
      const { hooksPath, skillPath } = agent
      const hook = hooksPath && describeHook(hooksPath, launcher)
      const skill = skillPath && describeSkill(skillPath, launcher)
      const parts = [
        !isDone(change) && `${agent.path}\n\n${describe(change)}`,
        hook && `${hooksPath}\n\n${hook}`,
        skill && `${skillPath}\n\n${skill}`,
      ]
      const detail = parts.filter(Boolean).join('\n\n')
      if (!detail) return 'already set up.'
      if (!(await ask({ message: `Add Tabyard to ${agent.name}?`, detail, verb: 'Add' }))) return 'left as it was.'
      const backup = isDone(change) ? null : applyChange(home, change)
      if (hook) addHook(home, agent, hooksPath, launcher)
      if (skill) addSkill(home, agent, skillPath, launcher)
      return `set up; restart it.${backup ? ` The backup is ${backup}.` : ''}`
    }
    outcomes.push(`${agent.name}: ${await outcome().catch(messageOf)}`)
  }
  const detail = `${outcomes.join('\n') || 'No agent program that Tabyard knows was found.'}\n\nAny other agent can run this as an MCP server:\n${JSON.stringify(launcher.words)}`
  await dialog.showMessageBox({ title: 'Tabyard', message: 'Agents on this machine', detail })
}
