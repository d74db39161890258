// Plays the scripts of storage-scripts.ts in a scripted browser, for local storage alone.
import type { Handler, ScriptedBrowser } from '../../browsers/testing/scripted-browser'
import type { OriginData } from '../logins'

/** By `<context> <origin>`. */
export type ScriptedStorage = Map<string, OriginData['localStorage']>

export function addStorage(chrome: ScriptedBrowser, storage: ScriptedStorage): void {
  for (const method of ['Runtime.evaluate', 'Runtime.callFunctionOn']) {
    const other = chrome.handlers[method]
    const handler: Handler = (command) => {
      const source = String(command.params.expression ?? command.params.functionDeclaration)
      const [, verb, argument = ''] =
        /function (read|write)Origin[^]*\.apply\(this, \[JSON\.parse\((".*?[^\\]")\)/.exec(source) ?? []
      if (!verb) return other?.(command)
      const { origin, localStorage } = JSON.parse(JSON.parse(argument) as string) as OriginData
      const key = `${command.tab?.context} ${origin}`
      if (verb === 'write') storage.set(key, localStorage)
      return {
        result: { value: verb === 'write' ? [] : { origin, localStorage: storage.get(key) ?? [], databases: [] } },
      }
    }
    chrome.handlers[method] = handler
  }
}
