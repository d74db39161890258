// `tabyard uninstall`
import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { findHost } from '../client/control-client'
import { quit } from '../client/end-host'
import { liveState } from '../client/reach-host'
import { deleteRunFolders } from '../run/run-folder'
import { storedLeases } from '../sessions/registry'
import { setAutostart, startMenuLink } from '../system/autostart'
import { isOwnEntry, resolveHome } from '../system/home'
import { lockHome } from '../system/host-lock'
import { isAlive } from '../system/processes'
import { Questions } from '../system/questions'
import { readSettings, writeSettings } from '../system/settings-file'
import { fail, say, warn } from '../system/terminal'
import { chosenAgents, type Agent } from './agents'
import { undoChange } from './changes'
import { removeHook } from './hooks'
import { readReceipts } from './receipts'
import { removeSkill } from './skill'

/** Time for a running app to see a changed setting. */
const LOGIN_ITEM_MS = 1000

/** The programs with their files as they are now, and with the files that they had at `install`. */
function agentsToVisit(home: string, chosen: Agent[]): Agent[] {
  const moved = readReceipts(home).flatMap(({ agent: program, path, name }) => {
    const agent = chosen.find((each) => each.name === program)
    if (!agent || [agent.path, agent.hooksPath, agent.skillPath].includes(path)) return []
    if (name === 'skill') return { ...agent, skillPath: path }
    return name === 'hooks' ? { ...agent, hooksPath: path } : { ...agent, path }
  })
  return [...chosen, ...moved]
}

/** Returns how many files it changed. A file that cannot be read does not keep it from the others. */
function undoAll(home: string, agents: Agent[]): number {
  let undone = 0
  const undo = (what: string, path: string, remove: () => boolean): void => {
    try {
      if (!remove()) return
      say(`Took Tabyard out of ${what}: ${path}`)
      undone++
    } catch (error) {
      fail(error)
    }
  }
  for (const agent of agents) {
    const { name, path, hooksPath, skillPath } = agent
    undo(`${name}'s config`, path, () => undoChange(home, agent))
    if (hooksPath) undo(`${name}'s hooks`, hooksPath, () => removeHook(home, hooksPath))
    if (skillPath) undo(`${name}'s skills`, skillPath, () => removeSkill(home, skillPath))
  }
  return undone
}

/** The commands that have a session, and so would make the home again. A `tabyard run` has no pid on record. */
async function stillRunning(home: string): Promise<string[]> {
  const live = (await liveState())?.sessions.flatMap(({ leases }) => leases)
  const leases = live ?? storedLeases(home).map(({ holder, process }) => ({ holder, pid: process?.pid ?? null }))
  return leases.flatMap(({ holder, pid }) => {
    if (pid === null) return live && holder.startsWith('tabyard run') ? holder : []
    return isAlive(pid) ? `tabyard mcp of ${holder}, pid ${pid}` : []
  })
}

/** On macOS and Windows only the app can remove its login item, which it does when the setting changes. */
async function stopStartingAtLogin(home: string): Promise<void> {
  if (process.platform === 'linux') return setAutostart(home, null)
  if (process.platform === 'win32') rmSync(startMenuLink(), { force: true })
  if (!readSettings(home).settings.startAtLogin) return
  writeSettings(home, { startAtLogin: false })
  say("Start at login is off. If the app was not running, also remove Tabyard from the system's login items.")
  await delay(LOGIN_ITEM_MS)
}

async function purge(home: string): Promise<void> {
  const running = await stillRunning(home)
  await stopStartingAtLogin(home)
  if (await findHost(home)) await quit()
  deleteHome(home, await lockHome(home))
  if (running.length === 0) return
  const list = [...new Set(running)].map((each) => `\n  ${each}`).join('')
  warn(
    `These still run, and their next call would start Tabyard and make ${home} again:${list}\nEnd their chats, and run this again if the folder is back.`,
  )
}

function deleteHome(home: string, unlock: () => void): void {
  try {
    for (const name of readdirSync(home))
      if (name === 'runs') deleteRunFolders(home)
      else if (isOwnEntry(name)) rmSync(join(home, name), { recursive: true, force: true, maxRetries: 10 })
  } finally {
    unlock()
  }
  const rest = readdirSync(home)
  if (rest.length > 0) return say(`Deleted Tabyard's logins and data in ${home}. Left there: ${rest.join(', ')}.`)
  rmdirSync(home)
  say(`Deleted ${home}, with its logins.`)
}

export async function uninstall({
  purge: wantsPurge,
  agent: names,
}: {
  purge?: boolean
  agent?: string[]
}): Promise<void> {
  const home = resolveHome()
  const undone = undoAll(home, agentsToVisit(home, chosenAgents(names)))
  if (undone === 0 && !process.exitCode) say(`No ${names ? 'named ' : ''}agent's config has an entry for Tabyard.`)
  if (names || !existsSync(home)) return
  if (!wantsPurge)
    return say(`Logins, sessions and settings stay in ${home}. \`tabyard uninstall --purge\` deletes them.`)
  // In a script, the flag is the consent.
  const questions = new Questions(!process.stdin.isTTY)
  const isAgreed = await questions.ask(`Delete every session, template and login in ${home}?`)
  questions.close()
  if (isAgreed) await purge(home)
}
