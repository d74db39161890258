// Sites, hosts and origins, as a person names them and as logins belong to them.
import { getDomain } from 'tldts'
import { Refusal } from '../../shared/refusal'

const withoutDot = (host: string): string => host.replace(/^\./, '')
const withoutPort = (site: string): string => site.replace(/:\d+$/, '')

/** The sites in what a person typed: `a.com,b.com`, `*.a.com`, `localhost:3000` or a whole URL. */
export function siteNames(sites: string[]): string[] {
  const names = sites.flatMap((text) => text.split(/[,\s]+/)).filter(Boolean)
  if (names.length === 0) throw new Refusal('bad-request', 'The list of sites is empty. Name one, such as github.com.')
  return names.map((name) => {
    const url = name.includes('://') ? name : `https://${name.replace(/^\*?\./, '')}`
    if (URL.canParse(url) && /^[\w.:[\]-]+$/.test(new URL(url).hostname)) return new URL(url).host
    throw new Refusal('bad-request', `${JSON.stringify(name)} is not a site. Use a host name such as github.com.`)
  })
}

/**
 * A site includes its subdomains. A cookie's domain that starts with a dot also counts for the sites beneath it.
 * Cookies know no port, so a site's port is ignored.
 */
export function isOfSites(host: string, sites: readonly string[] | null): boolean {
  const bare = withoutDot(host)
  const covers = (site: string): boolean =>
    bare === site || bare.endsWith(`.${site}`) || (host !== bare && site.endsWith(host))
  return sites?.map(withoutPort).some(covers) ?? true
}

/** A site that names a port has only the origins on that port. */
export function isOriginOfSites(origin: string, sites: readonly string[] | null): boolean {
  const { hostname, port } = new URL(origin)
  const onPort = sites?.filter((site) => site === withoutPort(site) || site.endsWith(`:${port}`))
  return isOfSites(hostname, onPort ?? null)
}

/** The site that a host name or a cookie's domain belongs to: `example.co.uk` for `.app.example.co.uk`. */
export function siteOf(host: string): string {
  return getDomain(withoutDot(host), { allowPrivateDomains: true }) ?? withoutDot(host)
}

export const siteOfUrl = (url: string): string => siteOf(new URL(url).hostname)

/** On such a host, unrelated apps differ only in their ports. */
export const isLoopbackHost = (host: string): boolean =>
  /(^|\.)localhost$|^\.?127\.[\d.]+$|^\[::1\]$|^0\.0\.0\.0$/.test(host)

export const isWebOrigin = (text: string): boolean => webOriginOf(text) === text

/** Null for an address that is not http or https. */
export function webOriginOf(url: string): string | null {
  return /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : null
}

/** A short list of hosts or origins, for a message. */
export function someOf(names: string[]): string {
  const distinct = [...new Set(names.map(withoutDot))]
  return distinct.slice(0, 5).join(', ') + (distinct.length > 5 ? ` and ${distinct.length - 5} more` : '')
}
