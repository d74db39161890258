// A session's proxy, in the terms that Chrome takes at launch and for a cookie jar.
import type { SessionProxy } from '../../shared/sessions'

const LOOPBACK = ['localhost', '127.0.0.1', '::1', '[::]', '[::1]', '<loopback>', '<-loopback>']

/** Chrome lets loopback go around a proxy. As under Playwright, it does so here only if the bypass list names it. */
export function proxyParams({ server, bypass = '' }: SessionProxy): { proxyServer: string; proxyBypassList: string } {
  const hosts = bypass.split(',').flatMap((host) => host.trim().replace(/^\./, '*.') || [])
  // The later of two rules wins, so a listed name under `.localhost` stays direct.
  const rules = hosts.some((host) => LOOPBACK.includes(host)) ? hosts : ['<-loopback>', ...hosts]
  return { proxyServer: server, proxyBypassList: rules.join(';') }
}

export function proxyFlags(proxy: SessionProxy | null | undefined): string[] {
  if (!proxy) return []
  const { proxyServer, proxyBypassList } = proxyParams(proxy)
  return [`--proxy-server=${proxyServer}`, `--proxy-bypass-list=${proxyBypassList}`]
}
