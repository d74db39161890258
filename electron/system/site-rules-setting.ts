// The setting `siteRules` in `config.json`. Reading it never allows more than was meant, and writing it is strict.
import { ASK_LISTS, entryFault, splitEntries, type AskList } from '../../shared/ask-rules'
import { isName, NAME_RULE } from '../../shared/names'
import { firstFew, Refusal } from '../../shared/refusal'
import { EVERYONE, HOST_LISTS, hostFault, splitHosts, type SiteRule, type SiteRules } from '../../shared/site-rules'

export interface SessionName {
  key: string
  name: string
}

/** A list of hosts is looked up. Each entry of the other lists is tried in turn, at every click or request. */
const MOST_HOSTS = 100_000
const MOST_ASK_ENTRIES = 1000
const RULE_EXAMPLE = '{"block": ["example.com"]}'
const LIST_NAMES = `“allow” and “block”, and for asking first “${ASK_LISTS.join('”, “')}”`

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** An entry that is no host stays in its list, where it matches nothing. Dropping it could empty `allow`, which allows all. */
function readHosts(value: unknown, faults: string[]): string[] {
  const hosts = [value]
    .flat()
    .flatMap((entry) => (typeof entry === 'string' ? splitHosts(entry) : JSON.stringify(entry)))
  for (const fault of hosts.map(hostFault)) if (fault) faults.push(fault)
  return hosts
}

function readEntries(list: AskList, value: unknown, faults: string[]): string[] {
  return [value].flat().flatMap((text) => {
    if (typeof text !== 'string') faults.push(`${JSON.stringify(text)} in “${list}” is not text.`)
    const entries = typeof text === 'string' ? splitEntries(list, text) : []
    for (const fault of entries.map((entry) => entryFault(list, entry))) if (fault) faults.push(fault)
    return entries
  })
}

/** Stands in for a rule that cannot be read. Its one allowed entry is no host, so it blocks everything. */
const unreadableRule = (): SiteRule => ({ allow: ['(unreadable)'] })

function readRule(value: unknown, faults: string[]): SiteRule {
  if (!isObject(value)) {
    faults.push(`It must be an object such as ${RULE_EXAMPLE}.`)
    return unreadableRule()
  }
  const rule: SiteRule = {}
  for (const [key, hosts] of Object.entries(value)) {
    const list = HOST_LISTS.find((name) => name === key.toLowerCase())
    const askList = ASK_LISTS.find((name) => name.toLowerCase() === key.toLowerCase())
    if (!list && !askList) faults.push(`It has a list “${key}”, but the lists are ${LIST_NAMES}.`)
    if (hosts === null) continue
    if (list) rule[list] = [...(rule[list] ?? []), ...readHosts(hosts, faults)]
    if (askList) rule[askList] = [...(rule[askList] ?? []), ...readEntries(askList, hosts, faults)]
  }
  // A rule whose only list is misspelt would otherwise allow everything.
  return faults.length > 0 && Object.keys(rule).length === 0 ? unreadableRule() : rule
}

/** Never throws. Each bad entry is named in `faults`, and the others still apply. */
export function readSiteRules(value: unknown): { rules: SiteRules; faults: string[] } {
  if (!isObject(value ?? {})) {
    const fault = `Site rules must be an object such as {"*": ${RULE_EXAMPLE}}.`
    return { rules: { [EVERYONE]: unreadableRule() }, faults: [fault] }
  }
  const faults: string[] = []
  const entries = Object.entries(value ?? {}).map(([owner, stored]) => {
    const own: string[] = []
    const rule = readRule(stored, own)
    faults.push(
      ...firstFew(own).map((fault) => `Site rule for ${owner === EVERYONE ? 'all agents' : `“${owner}”`}: ${fault}`),
    )
    return [owner, rule]
  })
  return { rules: Object.fromEntries(entries) as SiteRules, faults: firstFew(faults) }
}

/** The name to store a rule under. A session's display name becomes its key, since the display name can change. */
function ruleOwner(name: string, sessions: SessionName[]): string {
  if (name === EVERYONE || sessions.some(({ key }) => key === name)) return name
  const keys = sessions.filter((session) => session.name === name).map(({ key }) => key)
  if (keys.length > 1)
    throw new Refusal(
      'bad-request',
      `Several sessions are called “${name}”. Use one of their keys: ${keys.join(', ')}.`,
    )
  // A subagent's name is its session's key and its own id, joined by a tilde.
  if (keys[0] !== undefined || name.split('~', 2).every(isName)) return keys[0] ?? name
  throw new Refusal('bad-request', `No session is called “${name}”, and a client's id is ${NAME_RULE}`)
}

function checkLengths(rule: SiteRule): void {
  for (const [list, { length }] of Object.entries(rule) as [string, string[]][]) {
    const most = HOST_LISTS.some((name) => name === list) ? MOST_HOSTS : MOST_ASK_ENTRIES
    if (length > most)
      throw new Refusal('bad-request', `“${list}” has more than ${most.toLocaleString('en')} entries. Shorten it.`)
  }
}

/** The rules as they are to be stored. Throws a Refusal that names the entries that would not work. */
export function checkedSiteRules(value: unknown, sessions: SessionName[]): SiteRules {
  const { rules, faults } = readSiteRules(value)
  if (faults.length > 0) throw new Refusal('bad-request', faults.join('\n'))
  const rulesByOwner = new Map<string, SiteRule>()
  for (const [name, rule] of Object.entries(rules)) {
    const owner = ruleOwner(name, sessions)
    checkLengths(rule)
    if (rulesByOwner.has(owner))
      throw new Refusal(
        'bad-request',
        `The session ${owner} has a rule under its key and one under its name. Keep one.`,
      )
    rulesByOwner.set(owner, rule)
  }
  return Object.fromEntries(rulesByOwner)
}
