// "Allow this host": the least change to the site rules that lets an owner reach a host.
import { coveringHost, EVERYONE, type HostAllowance, type SiteRule, type SiteRules } from '../../shared/site-rules'

/** `names` are those whose rules bind the owner. `label` gives a rule's name as the person knows it. */
export function allowHost(
  rules: SiteRules,
  names: string[],
  { owner, host }: { owner: string | null; host: string },
  label: (name: string) => string,
): HostAllowance & { changed: [name: string, rule: SiteRule][] } {
  const urls = ['http', 'https'].map((scheme) => new URL(`${scheme}://${host}`))
  const plan: ReturnType<typeof allowHost> = { changes: [], isWider: false, changed: [] }
  for (const name of names.filter((each) => Object.hasOwn(rules, each))) {
    const rule = rules[name] as SiteRule
    const { allow = [], block = [] } = rule
    const whose = name === EVERYONE ? 'all agents' : label(name)
    const blocking = block.filter((entry) => urls.some((url) => coveringHost([entry], url)))
    const isLeftOut = allow.length > 0 && !urls.every((url) => coveringHost(allow, url))
    if (blocking.length === 0 && !isLeftOut) continue
    plan.changes.push(...blocking.map((entry) => `${entry} is no longer blocked for ${whose}.`))
    if (isLeftOut) plan.changes.push(`${host} is allowed for ${whose}.`)
    plan.isWider ||= name !== owner || blocking.some((entry) => entry !== host)
    const lists = {
      allow: isLeftOut ? [...allow, host] : rule.allow,
      block: rule.block?.filter((entry) => !blocking.includes(entry)),
    }
    plan.changed.push([name, { ...rule, ...lists }])
  }
  return plan
}
