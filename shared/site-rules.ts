// The hosts in site rules: how they may be written, and what they match. The dashboard loads this, so it has no zod.

/** The name of the rule that applies to every agent. */
export const EVERYONE = '*'

export interface SiteRule {
  allow?: string[]
  block?: string[]
  /** Words in a control's name. */
  askBeforeClick?: string[]
  /** `<METHOD> <host><path>`, with `*` as a wildcard. */
  askBeforeRequest?: string[]
  /** `<host> <entry>`: entries of the two lists above that no longer ask on that host's pages. */
  alwaysAllow?: string[]
}
export type SiteRules = Record<string, SiteRule>
export const HOST_LISTS = ['allow', 'block'] as const

/** Whether any rule has an entry in one of these lists. */
export const hasEntries = (rules: SiteRules, ...lists: (keyof SiteRule)[]): boolean =>
  Object.values(rules).some((rule) => lists.some((list) => rule[list]?.length))

/** `GET /api/site-rules/check?url=&owner=` */
export interface SiteVerdict {
  /** The address as it was understood. */
  url: string
  allowed: boolean
  /** Which rule decided, in words. */
  reason: string
}

/** `POST /api/site-rules/allow` */
export interface HostAllowance {
  /** In words. None if the host is allowed already. */
  changes: string[]
  /** It opens more than that host, or opens it to other agents too. */
  isWider: boolean
}

interface HostPattern {
  /** In lower case and punycode. Empty for `*`. */
  domain: string
  subdomainsOnly: boolean
  port: number | undefined
}

const PATTERN = /^(?:\*|(\*\.)?([^\s/:*@?#\\]+|\[[\da-f:.]+\]))(?::(\d+))?$/i
const DOMAIN = /^([\w-]+(\.[\w-]+)*|\[.+\])$/
/** As a URL parser would write it. Nearly every host of a long list is, and parsing each would take most of the time. */
const PLAIN_DOMAIN = /^((?!xn--)[a-z\d-]+\.)+[a-z]+$/
const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'ws:': 80, 'wss:': 443 }

const domainOf = (url: URL): string => url.hostname.replace(/\.$/, '')

export function parsePattern(text: string): HostPattern | null {
  if (PLAIN_DOMAIN.test(text)) return { domain: text, subdomainsOnly: false, port: undefined }
  const match = PATTERN.exec(text)
  if (!match) return null
  const [, wildcard, name, digits] = match
  const port = digits === undefined ? undefined : Number(digits)
  if (port === 0 || (port ?? 0) > 65535) return null
  if (name === undefined) return { domain: '', subdomainsOnly: false, port }
  // A URL parser reads a bare number as an IP address, but it is far more likely a port that lost its host.
  if (/^\d+$/.test(name)) return null
  const domain = URL.canParse(`http://${name}`) ? domainOf(new URL(`http://${name}`)) : ''
  return DOMAIN.test(domain) ? { domain, subdomainsOnly: wildcard !== undefined, port } : null
}

/**
 * The hosts in one entry as people write it: several at once, in quotes, as a cookie's `.domain` or as a site's URL.
 * A part that is still no host is returned as it was written, so that it can be named.
 */
export function splitHosts(entry: string): string[] {
  if (PLAIN_DOMAIN.test(entry)) return [entry]
  const parts = entry.split(/[\s,;]+/).filter(Boolean)
  const hosts = parts.map((part) => {
    const host = part
      .replace(/^["'“‘`](.*)["'”’`]$/, '$1')
      .replace(/^https?:\/\//i, '')
      .replace(/^\.|\/\*?$/g, '')
    return parsePattern(host) ? host : part
  })
  return hosts.length > 0 ? hosts : [entry]
}

/** Why the text is not a host, if it is not. */
export function hostFault(text: string): string | undefined {
  if (parsePattern(text)) return undefined
  const quoted = `“${text.slice(0, 100)}”`
  if (/:\d+$/.test(text) && parsePattern(text.replace(/:\d+$/, ''))) return `${quoted} needs a port from 1 to 65535.`
  if (/^(https?:\/\/)?[^/:]+(:\d+)?\/./i.test(text)) return `${quoted} has a path, but a rule covers a whole host.`
  return `${quoted} is not a host such as example.com, *.example.com or localhost:3000.`
}

const keyOf = ({ domain, subdomainsOnly, port }: HostPattern): string =>
  `${subdomainsOnly ? '.' : ''}${domain}:${port ?? ''}`
const indexesByList = new WeakMap<readonly string[], Map<string, string>>()

function indexOf(hosts: readonly string[]): Map<string, string> {
  let index = indexesByList.get(hosts)
  if (index) return index
  indexesByList.set(hosts, (index = new Map()))
  for (const host of hosts) {
    const pattern = parsePattern(host)
    if (pattern) index.set(keyOf(pattern), host)
  }
  return index
}

/**
 * The host of the list that covers the address, if one does. `example.com` covers its subdomains too, and
 * `*.example.com` only them. Text that is no host covers nothing. A list is indexed once, so it must never change.
 */
export function coveringHost(hosts: readonly string[], url: URL): string | undefined {
  const index = indexOf(hosts)
  const own = domainOf(url)
  // No domain in DNS is longer than 253 characters.
  const parents = [...own.slice(-254).matchAll(/\.(?=(.+))/g)].map(([, parent]) => parent as string)
  const names = [own, ...parents.flatMap((parent) => [parent, `.${parent}`]), '']
  const port = url.port || DEFAULT_PORTS[url.protocol]
  return names.flatMap((name) => index.get(`${name}:`) ?? index.get(`${name}:${port}`) ?? [])[0]
}
