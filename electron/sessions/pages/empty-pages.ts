import type { CdpSession } from '../../browsers/connection'
import { useNetworkDomain } from '../../browsers/network-domain'
import { intercept } from '../../rules/interceptor'

const EMPTY_PAGE = {
  responseCode: 200,
  responseHeaders: [
    { name: 'content-type', value: 'text/html' },
    { name: 'cache-control', value: 'no-store' },
  ],
  body: Buffer.from('<link rel="icon" href="data:,">').toString('base64'),
}

/** While the job runs, each address gives the tab an empty page. Neither the site nor its service worker is asked. */
export async function withEmptyPages<Result>(session: CdpSession, job: () => Promise<Result>): Promise<Result> {
  const interception = intercept(session, { stage: 'restore', decide: () => ({ fulfill: EMPTY_PAGE }) })
  const releaseNetwork = useNetworkDomain(session)
  try {
    await Promise.all([interception.ready, session.send('Network.setBypassServiceWorker', { bypass: true })])
    return await job()
  } finally {
    await Promise.allSettled([session.send('Network.setBypassServiceWorker', { bypass: false }), interception.stop()])
    releaseNetwork()
  }
}
