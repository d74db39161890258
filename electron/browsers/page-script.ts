// The one way to run script in a page: a typed function and its arguments.
//
// The function travels as its source, so it can use nothing of its module. An argument travels as JSON, or as source if it
// is a function: that is how scripts share code.
import type { Protocol } from 'devtools-protocol'
import { ignore } from '../system/deadline'
import type { BrowserTab } from './browser-tab'
import { CdpSession } from './connection'

/** A frame's isolated world: it has the page's DOM, and the page's scripts cannot see it. */
export interface IsolatedWorld {
  session: CdpSession
  frameId: string
}

/** An object that stays in the page. A script that is run on it has it as `this`. */
export class PageObject<Value = unknown> {
  /** Never set: it carries the type. */
  declare readonly value?: Value

  constructor(
    readonly session: CdpSession,
    readonly objectId: string,
  ) {}

  release(): void {
    this.session.send('Runtime.releaseObject', { objectId: this.objectId }).catch(ignore)
  }
}

/** Where a script runs. A bare CDP session means the page's own world, in its top frame. */
export type Scope<This> = CdpSession | IsolatedWorld | PageObject<This>

type Script<This, Args extends unknown[], Result> = (this: This, ...args: Args) => Result

interface Options {
  /** A page that spins or shows a dialog does not answer. */
  timeoutMs?: number
  /** Lets `Runtime.releaseObjectGroup` free what was found. */
  objectGroup?: string
}

/** The script threw. What it threw is left out, as it may quote the page. */
export class PageScriptError extends Error {}

export const WORLD_NAME = 'tabyard'

/** The isolated world of a tab's top frame. */
export const isolatedWorld = ({ session, page }: BrowserTab): IsolatedWorld => ({
  session,
  frameId: page.info.targetId,
})

function argumentSource(value: unknown): string {
  if (typeof value === 'function' || value === undefined) return String(value)
  // In a literal, a key named `__proto__` would set the prototype.
  return typeof value === 'object' ? `JSON.parse(${JSON.stringify(JSON.stringify(value))})` : JSON.stringify(value)
}

/** esbuild, which runs the source in development, wraps inner functions in `__name`. */
function declarationOf(script: (...args: never) => unknown, args: unknown[]): string {
  return `function () { const __name = (f) => f; return (${String(script)}).apply(this, [${args.map(argumentSource).join()}]) }`
}

/** The call as an expression, for `Page.addScriptToEvaluateOnNewDocument`. */
export function sourceOfCall<Args extends unknown[]>(script: (...args: Args) => unknown, args: Args): string {
  return `(${declarationOf(script, args)})()`
}

/**
 * Runs the script in each frame of the CDP session, now and in later documents, until the returned function is called.
 * With no `worldName` it runs in the page's own world.
 */
export function runInEachDocument<Args extends unknown[]>(
  session: CdpSession,
  script: (...args: Args) => unknown,
  args: NoInfer<Args>,
  worldName?: string,
): () => Promise<void> {
  const source = sourceOfCall(script, args)
  const added = session.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName, runImmediately: true })
  added.catch(ignore)
  return () => added.then((made) => session.send('Page.removeScriptToEvaluateOnNewDocument', made)).then(ignore, ignore)
}

async function call(
  scope: Scope<unknown>,
  functionDeclaration: string,
  { timeoutMs, ...options }: Options & { returnByValue: boolean },
): Promise<Protocol.Runtime.RemoteObject> {
  const common = { ...options, awaitPromise: true, silent: true }
  const send = async (): Promise<Protocol.Runtime.EvaluateResponse> => {
    if (scope instanceof CdpSession)
      return scope.send('Runtime.evaluate', { expression: `(${functionDeclaration})()`, ...common }, timeoutMs)
    const { session } = scope
    const subject =
      scope instanceof PageObject
        ? { objectId: scope.objectId }
        : await session.send('Page.createIsolatedWorld', { frameId: scope.frameId, worldName: WORLD_NAME }, timeoutMs)
    return session.send('Runtime.callFunctionOn', { ...subject, functionDeclaration, ...common }, timeoutMs)
  }
  const { result, exceptionDetails } = await send()
  if (exceptionDetails) throw new PageScriptError("The page did not let Tabyard's script finish.")
  return result
}

/** Runs the script, and gives its awaited result, which must be JSON. */
export async function runInPage<This, Args extends unknown[], Result>(
  scope: Scope<This>,
  script: Script<This, Args, Result>,
  args: NoInfer<Args>,
  options?: Options,
): Promise<Awaited<Result>> {
  return (await call(scope, declarationOf(script, args), { ...options, returnByValue: true })).value as Awaited<Result>
}

/** Runs the script, and gives a handle on the object that it returns, if it returns one. */
export async function findInPage<This, Args extends unknown[], Result>(
  scope: Scope<This>,
  script: Script<This, Args, Result>,
  args: NoInfer<Args>,
  options?: Options,
): Promise<PageObject<Extract<Awaited<Result>, object>> | undefined> {
  const { objectId } = await call(scope, declarationOf(script, args), { ...options, returnByValue: false })
  return objectId ? new PageObject(scope instanceof CdpSession ? scope : scope.session, objectId) : undefined
}
