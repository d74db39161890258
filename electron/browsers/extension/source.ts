import { Refusal } from '../../../shared/refusal'
import type { Pairing } from '../../state/model'
import { browserOfPairing } from '../../state/pairings'
import type { Store } from '../../state/store'
import { settlesWithin } from '../../system/deadline'
import type { Browser } from '../browser'
import type { BrowserSource } from '../directory'
import type { OpenBrowsers } from '../open-browsers'

/** How long after the host's start, or its own loss, an extension is still expected: it tries every few seconds. */
const RETURN_MS = 8000

const label = ({ key, name }: Pairing): string => `${browserOfPairing(key)} (${name})`

function absence(name: string, candidates: Pairing[]): Refusal {
  const waiting = candidates.find(({ approved }) => !approved)
  if (waiting) {
    return new Refusal(
      'unavailable',
      `${label(waiting)} is waiting for approval. Approve it in the dashboard, or run \`tabyard extension approve ${waiting.key}\`.`,
    )
  }
  if (candidates.length > 0) {
    return new Refusal(
      'unavailable',
      `The extension is not connected: ${candidates.map(label).join(', ')}. Open that browser, and check its Tabyard button.`,
    )
  }
  return name === 'extension'
    ? new Refusal(
        'unavailable',
        'No extension is connected. Load the folder from `tabyard extension path` in chrome://extensions.',
      )
    : new Refusal(
        'not-found',
        `There is no browser named ${JSON.stringify(name)}. \`tabyard extension ls\` lists the keys.`,
      )
}

/** The names `extension` and `extension:<key>`. */
export function extensionSource(store: Store, openBrowsers: OpenBrowsers): BrowserSource {
  const startedAt = performance.now()
  const lossesByBrowser = new Map<string, number>()
  openBrowsers.on(
    'browser-gone',
    ({ id }) => void (id.startsWith('extension:') && lossesByBrowser.set(id, performance.now())),
  )

  const browserOf = ({ key }: Pairing): Browser | undefined => openBrowsers.browsersById.get(browserOfPairing(key))
  /** How much longer a client should wait for this extension to connect. */
  const expectedMs = (pairing: Pairing): number => {
    if (!pairing.approved || browserOf(pairing)) return 0
    const lostAt = lossesByBrowser.get(browserOfPairing(pairing.key)) ?? startedAt
    return pairing.isLinked ? RETURN_MS : lostAt + RETURN_MS - performance.now()
  }

  async function nextChange(ms: number): Promise<void> {
    let stop!: () => void
    await settlesWithin(new Promise((resolve) => (stop = store.react(resolve))), ms)
    stop()
  }

  async function open(name: string): Promise<Browser> {
    const candidates = (): Pairing[] =>
      [...store.state.pairings.values()].filter(({ key }) => name === 'extension' || name === browserOfPairing(key))
    // Waits for every candidate: the first to connect may not be the one that was meant.
    const deadline = performance.now() + RETURN_MS
    const waitMs = (): number => Math.min(deadline - performance.now(), Math.max(0, ...candidates().map(expectedMs)))
    while (waitMs() > 0) await nextChange(waitMs())
    const connected = candidates().filter(browserOf)
    if (connected.length > 1) {
      throw new Refusal(
        'conflict',
        `Several extensions are connected: ${connected.map(label).join(', ')}. Name one, as in ?browser=extension:<key>.`,
      )
    }
    const browser = connected[0] && browserOf(connected[0])
    if (!browser) throw absence(name, candidates())
    await browser.attached
    return browser
  }

  return (name) => (name === 'extension' || name.startsWith('extension:') ? open(name) : null)
}
