// The chats that one `tabyard mcp` serves, and the session of each.
import { randomBytes } from 'node:crypto'
import type { LeaseClaim } from '../../shared/lease'
import { isName, NAME_RULE } from '../../shared/names'
import { messageOf } from '../../shared/refusal'
import {
  asKey,
  claudeSession,
  onClaudeSessionChange,
  projectKey,
  projectOf,
  sessionRequestFor,
  variable,
  withSuffix,
} from '../client/agent'
import { suffixFor } from '../system/key-suffix'
import { ancestors, stampOf } from '../system/processes'
import { UsageError, warn } from '../system/terminal'
import type { Caller } from './caller'
import { Chat, type AgentCall, type ChatDeps } from './chat'
import type { McpFlags } from './flags'
import { pruneHookedCallers } from './hook-records'
import type { ToolResult } from './protocol'

/** Where a program has several chats open and does not say when one closes, a chat this idle gives up its lease. */
const IDLE_CHAT_MS = 15 * 60_000
/** Claude Code may start its servers through `npx` or a shell. */
const WRAPPER_DEPTH = 4

export class Chats {
  /** By the chat's id; the empty id is the one of an agent that gives none. */
  readonly #chatsById = new Map<string, Chat>()
  readonly #explicitKey: string | undefined
  #parent = process.ppid
  #stamp: string | null = null
  /** The client's first root, where that is the project. */
  #root: string | undefined
  #latest: Chat | undefined
  #opening: Promise<void> | undefined

  constructor(
    private readonly flags: McpFlags,
    private readonly deps: ChatDeps,
  ) {
    this.#explicitKey = flags.key ?? (flags.perProject ? undefined : variable('KEY'))
    if (this.#explicitKey !== undefined && !isName(this.#explicitKey))
      throw new UsageError(`${JSON.stringify(this.#explicitKey)} is not a session key. A key is ${NAME_RULE}`)
  }

  /**
   * Leases the session that the first call is likely to be for, so that `tabyard cdp` finds it before any call.
   * It starts a host if none runs. A failure is only printed: each call tries again, and tells the agent.
   */
  async open(program: string | undefined, root?: string): Promise<void> {
    this.#root = root ?? this.#root
    await (this.#opening ??= this.#findProcesses(program))
    // Claude Code's variable is a throwaway under `--continue`, and stale after `/clear`. Its file is always right.
    const chat = program === 'claude-code' ? undefined : process.env.CLAUDE_CODE_SESSION_ID
    await this.#lease(this.#latest ?? this.#select({ chat, isOnlyChat: true }))
  }

  /** The chat gets the call in the tick in which it is chosen. Until it has a call, another chat's would end it as unused. */
  async call(caller: Caller, call: AgentCall, root?: string): Promise<ToolResult> {
    this.#root = root ?? this.#root
    await (this.#opening ??= this.#findProcesses(undefined))
    // Any local process can reach a port, and must not choose another chat's logins by naming it.
    const chat = (this.deps.facts.http && this.#latest) || this.#select(this.deps.facts.http ? {} : caller)
    return chat.call(call)
  }

  get isPerProject(): boolean {
    return this.flags.perProject === true
  }

  all(): Chat[] {
    return [...this.#chatsById.values()]
  }

  async #findProcesses(program: string | undefined): Promise<void> {
    this.#stamp = await stampOf(process.pid)
    if (program === 'claude-code') {
      const near = (await ancestors()).slice(0, WRAPPER_DEPTH)
      this.#parent = near.find((pid) => claudeSession(pid).id) ?? process.ppid
      setImmediate(pruneHookedCallers)
    }
    if (this.#explicitKey !== undefined || this.deps.facts.http) return
    // After `/clear`, a script may ask for the new chat's session before the new chat has called a tool.
    onClaudeSessionChange(this.#parent, (chat) => {
      const before = this.#latest
      if (this.#select({ chat, isOnlyChat: true }) !== before && this.#latest) void this.#lease(this.#latest)
    })
  }

  #lease(chat: Chat): Promise<void> {
    return chat.open().catch((error: unknown) => warn(`tabyard: ${messageOf(error)}`))
  }

  #select({ chat: named, isOnlyChat }: Caller): Chat {
    const id =
      this.#explicitKey === undefined
        ? named || claudeSession(this.#parent).id || process.env.CLAUDE_CODE_SESSION_ID || ''
        : ''
    // A client that moves to another root goes on in that project's session.
    const name = this.#root === undefined ? id : `${id} ${this.#root}`
    const chat = this.#chatsById.get(name) ?? new Chat(this.#claimFor(id), this.deps)
    this.#chatsById.set(name, chat)
    if (chat === this.#latest) return chat
    this.#latest = chat
    chat.stay()
    for (const [otherId, other] of this.#chatsById) {
      if (other === chat) continue
      // A temporary session, as of a chat with no id or of `--isolated`, would be deleted with its lease.
      if (otherId === '' && other.wasUsed) continue
      const isOver = !other.wasUsed || isOnlyChat || !named
      if (!isOver && this.deps.facts.session.isIsolated) continue
      other.leaveWhenIdle(isOver ? 0 : IDLE_CHAT_MS, () => this.#chatsById.delete(otherId))
    }
    return chat
  }

  #claimFor(chat: string): LeaseClaim {
    const { flags } = this
    const { facts } = this.deps
    const claude = claudeSession(this.#parent)
    const project = projectOf(claude.cwd ?? this.#root ?? process.cwd())
    const asked = sessionRequestFor('', flags, project)
    const bareKey = flags.perProject ? projectKey(project) : chat ? asKey(chat) : undefined
    const { isIsolated, name, ...look } = facts.session
    const suffix = suffixFor(asked, isIsolated ? 'isolated' : facts.variant)
    const fallback = `${process.env.TABYARD_URL ? 'remote-' : ''}pid-${process.ppid}`
    return {
      session: {
        ...asked,
        ...look,
        name: name ?? asked.name,
        fresh: isIsolated ? asked.template === undefined : asked.fresh,
        key: this.#explicitKey ?? (bareKey ? withSuffix(bareKey, suffix) : fallback),
        isNamedForWork: this.#explicitKey === undefined,
        chatName: chat === claude.id && !flags.perProject ? claude.name : undefined,
        headless: asked.headless ?? facts.headless,
        proxy: facts.proxy ?? null,
      },
      temporary: isIsolated || (this.#explicitKey === undefined && !bareKey),
      isIsolated,
      chosen: bareKey ? { bareKey, suffix } : undefined,
      keepsApart: flags.perProject,
      holder: {
        id: `mcp-${randomBytes(4).toString('hex')}`,
        pid: process.pid,
        parent: this.#parent,
        stamp: this.#stamp,
      },
    }
  }
}
