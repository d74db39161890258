// The path of one owner's tool calls: start the browser, wait for the person, run the tool, and add Tabyard's notes.
import type { Started, Wait } from '../../../shared/lease'
import { messageOf } from '../../../shared/refusal'
import { count } from '../../../shared/words'
import { ignore } from '../../system/deadline'
import { foregroundFromEnvironment } from '../../system/environment'
import { ASK_PERSON, PersonAsker } from './ask-person'
import { outcomeOf, targetOf } from './call-words'
import type { Subagent } from './caller'
import { textResult, withNotes, type ToolResult } from './protocol'
import type { ServerFacts } from './server-facts'
import type { Preparation } from './server-main'
import type { ServerHandle, ServerProcess } from './server-process'
import type { SessionLease } from './session-lease'
import { Steering } from './steering'

/** A waiting call reports progress this often, which keeps some programs waiting too. */
const PROGRESS_MS = 10_000
const KEEP_WAITING = 'Do not work around this. Call the same tool again: the call waits until you may go on.'
const PAGE_CHANGED =
  'Nothing was done: while this call waited, a person had your tab and went to another page. Take a new snapshot, and decide again.'
const RENEWED = 'A cancelled call still ran, so the connection was renewed. Element refs are gone.'

export interface OwnerDeps {
  servers: ServerProcess
  facts: ServerFacts
}

class WaitedTooLong extends Error {}

export interface ToolCall {
  /** Pairs its start and its outcome in the timeline. */
  id: string
  name: string
  input: Record<string, unknown>
  /** Aborts when the agent cancels the call. */
  signal: AbortSignal
  /** The agent program's name. */
  program?: string
  /** The agent's workspace. */
  cwd: string
  /** How long the program waits for an answer, where that is known. */
  patienceMs?: number
  reportProgress(message: string): void
}

function restartNote({ reopened, restored, wasParked }: Started): string {
  if (reopened === 0)
    return 'The browser was restarted or reconnected, so your pages may have been closed or reloaded. List the tabs.'
  const cause = wasParked ? 'The browser was stopped while idle. It was started again' : 'The browser was restarted'
  const effect = restored
    ? 'The pages were reloaded, with their scroll positions and form text. Scripts on the pages restarted and element refs are gone'
    : 'The pages were reloaded: scripts on the pages restarted, and typed input and element refs are gone'
  return `${cause} and your ${reopened ? count(reopened, 'tab') : 'tabs'} reopened. ${effect}, so take a new snapshot.`
}

/** Settles as the promise does, or rejects as soon as the call is cancelled. */
function unlessCancelled<Result>(promise: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(new Error('The call was cancelled.'))
    if (signal.aborted) cancel()
    signal.addEventListener('abort', cancel)
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', cancel))
  })
}

export class Owner {
  readonly #asker: PersonAsker
  readonly #steering: Steering
  readonly #server: ServerHandle
  /** What the agent is told with its next result. */
  readonly #notes = new Set<string>()
  /** Calls are admitted in the order that they came, and then run side by side, as in the bare server. */
  #admissions: Promise<unknown> = Promise.resolve()
  #run: string | undefined
  /** The remote that its tabs are on. */
  #remote: string | undefined
  #wasParked = false
  #hasConnected = false
  #inheritedTabs: string[] = []
  /** How many times a person has handed back a tab on another page. */
  #pageChanges = 0

  constructor(
    private readonly lease: SessionLease,
    public subagent: Subagent | undefined,
    private readonly deps: OwnerDeps,
  ) {
    this.#server = deps.servers.newServer((wasRenewed) => {
      this.#hasConnected = true
      if (wasRenewed) this.#notes.add(RENEWED)
    })
    this.#asker = new PersonAsker(() => lease.cdpUrl(this.subagent?.id))
    this.#steering = new Steering(lease, () => this.subagent?.id)
  }

  async call(given: Omit<ToolCall, 'id'>): Promise<ToolResult> {
    const call = { ...given, id: crypto.randomUUID() }
    const startedAt = performance.now()
    let waitedTooLong: string | undefined
    const result = await (call.name === ASK_PERSON.name ? this.#askPerson(call) : this.#runTool(call)).catch(
      (error: unknown) => {
        if (error instanceof WaitedTooLong) waitedTooLong = call.name
        return textResult(messageOf(error), true)
      },
    )
    this.lease.tellOutcome({ subagent: this.subagent?.id, call: call.id, waitedTooLong, ...outcomeOf(result, call) })
    if (!call.signal.aborted) await this.#steering.collectAfter(performance.now() - startedAt)
    // The answer to a cancelled call is not sent, so the notes stay for the next.
    if (call.signal.aborted) return result
    const notes = [...this.#notes]
    // A call that only waited is about to be repeated, and what the notes say still holds then.
    if (!waitedTooLong) this.#notes.clear()
    return withNotes(this.#steering.withMessages(result), notes)
  }

  downloaded(path: string): void {
    const hosts = this.lease.isRemote ? " on the host's machine" : ''
    const machine = this.#remote ? ` on the machine of the browser "${this.#remote}"` : hosts
    this.#notes.add(`Downloaded a file to ${JSON.stringify(path)}${machine}.`)
  }

  park(): void {
    this.#wasParked = true
    void this.closeServer()
  }

  closeServer(): Promise<void> {
    return this.#server.close()
  }

  async #askPerson(call: ToolCall): Promise<ToolResult> {
    const starting = this.#start(call)
    try {
      return await this.#asker.ask(call.input, starting, call.signal)
    } finally {
      void starting.then(() => this.#finish(), ignore)
    }
  }

  async #runTool(call: ToolCall): Promise<ToolResult> {
    const { name, input, signal } = call
    const isReadOnly = this.deps.facts.tools.find((tool) => tool.name === name)?.annotations?.readOnlyHint === true
    const arrival = { at: performance.now(), pageChanges: this.#pageChanges, isReadOnly }
    const admitted = this.#admissions.then(() => this.#admit(call, arrival))
    this.#admissions = admitted.catch(ignore)
    const request = { name, input, isReadOnly, preparation: await admitted }
    let result: ToolResult | undefined
    let currentTab: string | undefined
    try {
      signal.throwIfAborted()
      const run = async (): Promise<ToolResult> => {
        const outcome = await unlessCancelled(this.#server.call(request, signal), signal)
        currentTab = outcome.currentTab
        return outcome.result
      }
      result = await this.#steering.supervise(run, call, arrival.at)
      // Over CDP the server only disconnects, though it says that the tabs are closed.
      if (name === 'browser_close' && !result.isError) await this.lease.closeTabs(this.subagent?.id)
    } finally {
      const hasFailed = !result || result.isError === true
      const finished = this.#finish(currentTab, hasFailed)
      // The host drops the commands that a failed call left waiting, and must do so before the agent hears of the failure.
      if (hasFailed) await finished
    }
    if (result.isError) {
      const wait = await this.lease.wait(this.subagent?.id, 0).catch(ignore)
      if (wait) this.#notes.add(`${wait.reason} This call may have been cut short. ${KEEP_WAITING}`)
    }
    const answer = this.#asker.takeLateAnswer()
    if (answer) this.#notes.add(`About your ask_person call: ${answer}`)
    return result
  }

  /** Resolves once the tool may run. From then on the host counts the call as running, until `#finish`. */
  async #admit(
    call: ToolCall,
    arrival: { at: number; pageChanges: number; isReadOnly: boolean },
  ): Promise<Preparation> {
    for (let hasWaited = false; ; hasWaited = true) {
      call.signal.throwIfAborted()
      const pageChanges = this.#pageChanges
      const started = await this.#start(call)
      try {
        // A call that waited, itself or behind another, was chosen for the page as it was.
        const isStale = (hasWaited ? this.#pageChanges : pageChanges) > arrival.pageChanges
        if (isStale && !arrival.isReadOnly) throw new Error(PAGE_CHANGED)
        if (!started.wait) return await this.#prepare(started, call)
      } catch (error) {
        void this.#finish()
        throw error
      }
      void this.#finish()
      await this.#waitForPerson(started.wait, call, arrival.at)
    }
  }

  async #waitForPerson(first: Wait, call: ToolCall, since: number): Promise<void> {
    for (let wait: Wait | null = first; wait;) {
      const limitMs = wait.isLimitChosen ? wait.limitMs : (call.patienceMs ?? wait.limitMs)
      const leftMs = since + limitMs - performance.now()
      if (leftMs <= 0) throw new WaitedTooLong(`${wait.reason} This call did nothing. ${KEEP_WAITING}`)
      call.reportProgress(wait.reason)
      // If the host has gone, the next `start` finds or starts another.
      const waiting: Promise<Wait | null> = this.lease
        .wait(this.subagent?.id, Math.ceil(Math.min(leftMs, PROGRESS_MS)))
        .catch(() => null)
      wait = await unlessCancelled(waiting, call.signal)
    }
  }

  /** Has the browser running, and notes what has happened since the last call. */
  async #start({ id, name, input, program }: ToolCall): Promise<Started> {
    const needsServer = name !== ASK_PERSON.name
    // Playwright loads while Chrome starts.
    if (needsServer) this.deps.servers.warmUp()
    const delaysLoads = needsServer && this.deps.facts.setsUpPages
    const facts = { call: id, tool: name, target: targetOf(input), agent: program, subagent: this.subagent }
    const needsTab = name === 'browser_navigate' && !delaysLoads && !foregroundFromEnvironment()
    const started = await this.lease.start({ ...facts, delaysLoads, needsTab })
    if (started.isQueued) return started
    this.#remote = started.remote
    const { run, reopened, warnings, subagent, takeOver, inheritedTabs = [] } = started
    this.#steering.started = started
    if (subagent) this.subagent ??= { id: subagent }
    for (const warning of warnings) this.#notes.add(warning)
    const wasReplaced = this.#run !== undefined && this.#run !== run
    // The tabs that a new subagent's call reopened are not its own.
    if (wasReplaced || (reopened && !this.subagent))
      this.#notes.add(restartNote({ ...started, wasParked: started.wasParked || this.#wasParked }))
    this.#run = run
    this.#wasParked = false
    if (takeOver) {
      if (takeOver.pageChanged) this.#pageChanges++
      const change = takeOver.pageChanged ? 'went to another page' : 'may have changed the page'
      this.#notes.add(`A person had your tab, and ${change}. Take a new snapshot before you act.`)
    }
    const arrived = inheritedTabs.filter((id) => !this.#inheritedTabs.includes(id))
    if (arrived.length > 0)
      this.#notes.add(`You now have ${count(arrived.length, 'tab')} from a subagent that ended. See browser_tabs.`)
    this.#inheritedTabs = inheritedTabs
    return started
  }

  async #prepare(started: Started, { cwd }: ToolCall): Promise<Preparation> {
    const { run, inheritedTabs = [] } = started
    const { lease } = this
    const subagent = this.subagent?.id
    // A resumed chat remembers where it was. A new agent under a chosen key does not, and starts on the first tab.
    const remembers = this.#hasConnected || lease.isOfChat || subagent !== undefined || inheritedTabs.length > 0
    const currentTab = remembers ? started.currentTab : undefined
    const url = await lease.cdpUrl(subagent)
    const preparation = {
      url,
      run,
      subagent,
      cwd,
      isRemote: lease.isRemote || this.#remote !== undefined,
      currentTab,
      inheritedTabs,
    }
    // Saved tabs that wait for the server's options load once it is attached.
    if (started.hasDelayedTabs) await this.#server.prepare(preparation).then(() => lease.loadTabs(subagent))
    return preparation
  }

  async #finish(currentTab?: string, hasFailed = false): Promise<void> {
    for (const path of await this.lease.finishTool({ subagent: this.subagent?.id, currentTab, hasFailed }))
      this.downloaded(path)
  }
}
