// `tabyard ask`: a shell agent's way to ask the person for help.
import type { WebSocket } from 'ws'
import type { HelpAnswer, Snapshot, TabView } from '../../shared/api'
import { isWithin, sessionOf } from '../../shared/names'
import { route } from '../../shared/route'
import type { SessionAddress } from '../../shared/sessions'
import { callingSession } from '../client/calling-session'
import { findSession, findTab } from '../client/lookup'
import { ensureHost, stateOf } from '../client/reach-host'
import { say, sayJson, UsageError, warn } from '../system/terminal'

export interface AskOptions {
  key?: string
  tab?: string
  url?: string
  json?: boolean
}

/** The tab that the session, its subagents or its launches used last. */
function latestTab({ tabs }: Snapshot, key: string): TabView | undefined {
  const usedAt = ({ lastAction, openedAt }: TabView): number => lastAction?.at ?? openedAt
  return tabs.filter(({ owner }) => isWithin(owner, key)).sort((a, b) => usedAt(b) - usedAt(a))[0]
}

async function keyOf(state: Snapshot, given: string | undefined, tab: TabView | undefined): Promise<string> {
  if (given !== undefined) return findSession(state, given).key
  const key = tab ? sessionOf(tab.owner ?? '') : (await callingSession(state.sessions)).key
  if (state.sessions.some((session) => session.key === key)) return key
  const fault = tab ? `Tab ${tab.id} is in no session` : 'This process belongs to no session'
  throw new Error(`${fault}. Name one from \`tabyard ls\` with --key, or make one with \`tabyard cdp --ensure\`.`)
}

/** Sends one CDP command at a time. */
function send<Result>(ws: WebSocket, method: string, params: object = {}): Promise<Result> {
  return new Promise<Result>((resolve, reject) => {
    ws.once('close', () => reject(new Error('The session stopped before the person answered. Ask again.')))
    ws.on('message', (data: Buffer) => {
      const { id, result, error } = JSON.parse(data.toString()) as { id?: number; result: Result; error?: Error }
      if (error) reject(new Error(error.message))
      else if (id !== undefined) resolve(result)
    })
    ws.send(JSON.stringify({ id: 1, method, params }))
  })
}

/** Without a tab to ask on, the host takes the session's newest, once the saved ones have reopened. */
async function tabToAskOn(ws: WebSocket, url: string | undefined): Promise<string | undefined> {
  if (url === undefined) {
    const { targetInfos } = await send<{ targetInfos: { type: string }[] }>(ws, 'Target.getTargets')
    if (targetInfos.some(({ type }) => type === 'page')) return undefined
  }
  return (await send<{ targetId: string }>(ws, 'Target.createTarget', { url: url ?? 'about:blank' })).targetId
}

export async function ask(reason: string, options: AskOptions): Promise<void> {
  if (!reason.trim()) throw new UsageError('The reason is empty. Say what the person is to do.')
  if (options.url !== undefined && !URL.canParse(options.url))
    throw new UsageError('--url is not an address such as https://example.com/login.')
  const host = await ensureHost()
  const state = await stateOf(host)
  const named = options.tab === undefined ? undefined : findTab(state, options.tab)
  const key = await keyOf(state, options.key, named)
  const tab = named ?? (options.url === undefined ? latestTab(state, key) : undefined)
  const { path } = await host.request<SessionAddress>('GET', route`/api/sessions/${key}/address`)
  // Only a tab's owner may ask on it.
  const subagent = tab?.owner?.split('~')[1]
  const query = new URLSearchParams({ offers: 'none', ...(subagent && { subagent }) })
  const socket = await host.open(`${path}?${query}`)
  try {
    const targetId = tab?.id ?? (await tabToAskOn(socket, options.url))
    warn('Waiting for the person to answer in Tabyard.')
    const answer = await send<HelpAnswer>(socket, 'Tabyard.requestHelp', { reason, targetId })
    const verdict = answer.outcome === 'done' ? 'The person is done.' : 'The person declined.'
    if (options.json) sayJson(answer)
    else say(answer.note ? `${verdict} Their note: ${answer.note}` : verdict)
    if (answer.outcome !== 'done') process.exitCode = 1
  } finally {
    socket.close()
  }
}
