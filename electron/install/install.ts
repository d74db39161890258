// `tabyard install`
import { messageOf } from '../../shared/refusal'
import { appThatCatchesLinks } from '../browsers/chrome/everyday'
import { findChrome } from '../browsers/chrome/locate'
import { hasDisplay } from '../system/display'
import { extensionFolder } from '../system/extension-folder'
import { resolveHome } from '../system/home'
import { packageRoot } from '../system/package'
import { Questions } from '../system/questions'
import { readSettings } from '../system/settings-file'
import { fail, say, warn } from '../system/terminal'
import { chosenAgents, type Agent } from './agents'
import { applyChange, describe, isDone, planChange } from './changes'
import { checkLine, runChecks } from './checks'
import { downloadChrome } from './downloads'
import { addHook, describeHook } from './hooks'
import { offerIdleSettings } from './idle-settings'
import { entryFor, launcherFor, type Launcher } from './mcp-entry'
import { addSkill, describeSkill } from './skill'

async function offerChrome(home: string, questions: Questions): Promise<void> {
  const { settings } = readSettings(home)
  // A Chrome that the person chose is theirs to correct, and the checks say how.
  if (settings.chrome || settings.channel) return
  let question = "No Chrome was found. Download Playwright's Chromium, about 200 MB?"
  try {
    const app = appThatCatchesLinks(findChrome(settings))
    if (app === null) return
    question = `An agent's ${app} can catch the links that you open in other apps. Download Chrome for Testing for agents, about 200 MB?`
  } catch {
    // No Chrome was found.
  }
  if ((await questions.ask(question)) && !downloadChrome())
    warn('The download failed. Install Google Chrome, or Chromium from your package manager.')
}

const written = (backup: string | null): string => `Written${backup ? `, with a backup in ${backup}` : ''}.`

/** True if the agent has the entry afterwards. */
async function offerEntry(home: string, agent: Agent, launcher: Launcher, questions: Questions): Promise<boolean> {
  say(`\n${agent.name}: ${agent.path}`)
  try {
    const change = planChange(agent, launcher)
    if (isDone(change)) {
      say([`Already set up, as "${change.name}".`, ...change.notes].join('\n'))
      return true
    }
    say(describe(change))
    const isAgreed = await questions.ask('Write this?')
    say(isAgreed ? `${written(applyChange(home, change))} Restart ${agent.name} to use it.` : 'Left as it was.')
    return isAgreed
  } catch (error) {
    fail(messageOf(error))
    say(`The entry, under "${agent.format.table}":\n${agent.format.show('playwright', entryFor(agent, launcher))}`)
    return false
  }
}

async function offerHook(home: string, agent: Agent, launcher: Launcher, questions: Questions): Promise<void> {
  const path = agent.hooksPath
  if (!path) return
  say(`\n${agent.name}'s hooks: ${path}`)
  try {
    const description = describeHook(path, launcher)
    if (!description) return say('Already set up.')
    say(description)
    const isAgreed = await questions.ask('Write this?')
    say(
      isAgreed ? written(addHook(home, agent, path, launcher)) : 'Left as it was. Subagents share one tab without it.',
    )
  } catch (error) {
    fail(messageOf(error))
  }
}

async function offerSkill(home: string, agent: Agent, launcher: Launcher, questions: Questions): Promise<void> {
  const path = agent.skillPath
  if (!path) return
  say(`\n${agent.name}'s skill: ${path}`)
  try {
    const description = describeSkill(path, launcher)
    if (!description) return say('Already set up.')
    say(description)
    say((await questions.ask('Write this?')) ? written(addSkill(home, agent, path, launcher)) : 'Left as it was.')
  } catch (error) {
    fail(messageOf(error))
  }
}

async function offerAgents(home: string, agents: Agent[], questions: Questions): Promise<void> {
  const launcher = launcherFor(home)
  const present = agents.filter(({ isPresent }) => isPresent)
  for (const agent of present)
    if (await offerEntry(home, agent, launcher, questions)) await offerHook(home, agent, launcher, questions)
  // After every entry, so that a script's answers to the earlier questions keep their meaning.
  for (const agent of present) await offerSkill(home, agent, launcher, questions)
  const absent = agents.filter(({ isPresent }) => !isPresent)
  if (absent.length === 0) return
  say(`\nNot found on this machine: ${absent.map(({ name }) => name).join(', ')}.`)
  say(
    `\`tabyard install --agent ${absent[0]?.id}\` sets one up anyway. Any other program can run this as an MCP server:`,
  )
  say(`  ${JSON.stringify([...launcher.words, '--per-project'])}`)
}

export async function install({ yes = false, agent: names }: { yes?: boolean; agent?: string[] }): Promise<void> {
  const agents = chosenAgents(names)
  const home = resolveHome()
  const questions = new Questions(yes)
  try {
    await offerChrome(home, questions)
    const checks = await runChecks(home)
    for (const check of checks) say(checkLine(check))
    if (checks.some(({ status }) => status === 'failed')) process.exitCode = 1

    if (/[\\/]_npx[\\/]/.test(packageRoot))
      warn("\nThis copy is in npx's cache, which npm may clear. Install Tabyard with `npm install --global` first.")
    await offerAgents(home, agents, questions)
    if (names) return
    await offerIdleSettings(home, questions)

    say('\nTo share tabs of your own Chrome, open chrome://extensions, turn on Developer mode, and "Load unpacked":')
    say(`  ${extensionFolder(home)}`)
    say('\n`tabyard login` opens a Chrome where you sign in once, and every new session starts with those logins.')
    // Never under --yes: it waits for a person.
    if (!yes && hasDisplay() && (await questions.ask('Run it now?')))
      await (await import('../logins/sign-in-window')).login({})
  } finally {
    questions.close()
  }
}
