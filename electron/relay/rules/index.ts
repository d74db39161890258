// Which rule a CDP method gets. A method with none is forwarded, if it came on a tab's session.
import { CdpError } from '../../browsers/connection'
import { METHODS_WITH_FILES } from '../file-check'
import { browserRules } from './browser'
import { deny, forward, hasBrowserAlone, OWN_CHROME, tunnel, type Rule } from './call'
import { withFileCheck } from './files'
import { pageRules } from './page'
import { sealRules } from './seal'
import { storageRules } from './storage'
import { systemRules } from './system'
import { tabyardRules } from './tabyard'
import { targetRules } from './target'

const METHOD_NOT_FOUND = -32601

/** A tab's session accepts these domains too, with the whole browser as their subject. */
const BROWSER_WIDE = /^(Target|Browser|Storage|Extensions|PWA|SystemInfo|Tethering|Tabyard)\./

const rulesByMethod = new Map(
  Object.entries({
    ...targetRules,
    ...browserRules,
    ...storageRules,
    ...systemRules,
    ...pageRules,
    ...sealRules,
    ...tabyardRules,
  }),
)

const unknown: Rule = (call) => {
  if (hasBrowserAlone(call)) return tunnel(call)
  const message = `'${call.method}' wasn't found among the browser-level commands that are safe in a shared browser. ${OWN_CHROME}`
  deny(call, new CdpError(message, METHOD_NOT_FOUND))
}

export function ruleFor(method: string, isOnTarget: boolean): Rule {
  const rule = rulesByMethod.get(method) ?? (isOnTarget && !BROWSER_WIDE.test(method) ? forward : unknown)
  return METHODS_WITH_FILES.has(method) ? withFileCheck(rule) : rule
}

export function hasRule(method: string): boolean {
  return rulesByMethod.has(method)
}
