// Site rules for WebSockets, which Chrome's `Fetch` domain does not see. It can take addresses offline, for a page with
// its workers, which fails new sockets and silences open ones.
import type { Protocol } from 'devtools-protocol'
import { parsePattern, type SiteRule } from '../../shared/site-rules'
import type { CdpSession } from '../browsers/connection'
import { useNetworkDomain } from '../browsers/network-domain'
import { ignore } from '../system/deadline'

/** Chrome compiles each pattern for each frame. Blocked hosts past this many are taken offline when a socket to one appears. */
const HOSTS_AHEAD = 500

export interface SocketRules {
  rules: SiteRule[]
  /** For a shared worker that began before the rules did, whose requests Chrome cannot be made to intercept. */
  coversHttp?: boolean
  refuses(url: string): boolean
  report(url: string): void
}

/** A host's URL patterns: one for the domain and one for its subdomains, each with an address that stands for it. */
function patternsOf(host: string, schemes: string[]): { pattern: string; sample: string }[] {
  const parsed = parsePattern(host)
  if (!parsed) return []
  const { domain, subdomainsOnly, port } = parsed
  const isAddress = /^(\[|[\d.]+$)/.test(domain)
  const names = domain === '' ? ['*'] : [...(subdomainsOnly ? [] : [domain]), ...(isAddress ? [] : [`*.${domain}`])]
  return names.flatMap((name) =>
    schemes.map((scheme) => ({
      pattern: `${scheme}://${name.replaceAll(':', '\\:')}:${port ?? '*'}/*`,
      sample: `${scheme}://${name.replace('*', 'any-name')}:${port ?? 1}/`,
    })),
  )
}

/** The first condition that matches a socket's address decides. */
export function conditionsOf(
  { rules, refuses, coversHttp }: Omit<SocketRules, 'report'>,
  met: Iterable<string> = [],
): Protocol.Network.NetworkConditions[] {
  const condition = (urlPattern: string, offline: boolean): Protocol.Network.NetworkConditions => ({
    ...{ urlPattern, offline },
    ...{ latency: 0, downloadThroughput: -1, uploadThroughput: -1 },
  })
  const schemes = ['ws', 'wss', ...(coversHttp ? ['http', 'https'] : [])]
  const blocked = [...met, ...rules.flatMap(({ block = [] }) => block.slice(0, HOSTS_AHEAD))].flatMap((host) =>
    patternsOf(host, schemes),
  )
  const allowed = rules.flatMap(({ allow = [] }) => allow).flatMap((host) => patternsOf(host, schemes))
  return [
    ...blocked.map(({ pattern }) => condition(pattern, true)),
    // An address must pass every rule's list.
    ...allowed.flatMap(({ pattern, sample }) => (refuses(sample) ? [] : condition(pattern, false))),
    ...(allowed.length > 0 ? schemes.map((scheme) => condition(`${scheme}://*:*/*`, true)) : []),
  ]
}

/** The newest guard of each CDP session. A new one starts before the last stops, so that no socket slips between them. */
const guardsBySession = new WeakMap<CdpSession, object>()

/** Holds the sockets of one of the host's CDP sessions to the rules, until the returned function is called. */
export function guardSockets(session: CdpSession, socketRules: SocketRules): () => void {
  const met = new Set<string>()
  guardsBySession.set(session, met)
  const emulate = (matchedNetworkConditions: Protocol.Network.NetworkConditions[]): void =>
    void session.send('Network.emulateNetworkConditionsByRule', { matchedNetworkConditions }).catch(ignore)
  const notice = ({ url }: { url: string }): void => {
    if (!socketRules.refuses(url)) return
    socketRules.report(url)
    const { hostname, port, protocol } = new URL(url)
    const host = `${hostname}:${port || (['wss:', 'https:'].includes(protocol) ? 443 : 80)}`
    const hasLongList = socketRules.rules.some(({ block = [] }) => block.length > HOSTS_AHEAD)
    if (hasLongList && !met.has(host)) emulate(conditionsOf(socketRules, met.add(host)))
  }
  const stops = [
    session.on('Network.webSocketCreated', notice),
    socketRules.coversHttp ? session.on('Network.requestWillBeSent', ({ request }) => notice(request)) : ignore,
  ]
  emulate(conditionsOf(socketRules))
  const releaseNetwork = useNetworkDomain(session)
  return () => {
    for (const stop of stops) stop()
    if (guardsBySession.get(session) === met) emulate([])
    releaseNetwork()
  }
}
