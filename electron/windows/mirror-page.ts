// The page in a window's front tab. These scripts run there, in an isolated world of `about:blank`.

export interface MirrorView {
  title: string
  name: string
  color: string
  address: string
  doing: string
  /** The button's label, if it has one. */
  action: string | null
}

/** All that the page can say to the host. */
export type MirrorSignal = 'shown' | 'hidden' | 'pressed'

export const BINDING = 'tabyardMirror'

/** The person may open a page in the mirror's tab while a script is on its way. Only the page can tell in time. */
export function onlyInMirror<Argument>(script: (argument: Argument) => unknown, argument: Argument): unknown {
  return location.href === 'about:blank' ? script(argument) : undefined
}

/** The picture fills the viewport, which is the size of the agent's. The bar floats over its lower edge. */
export function buildPage(binding: string): void {
  const signal = (globalThis as unknown as Record<string, (signal: MirrorSignal) => void>)[binding]
  document.documentElement.innerHTML = `<title></title><style>
    body { margin: 0; overflow: hidden; background: #15161b; font: 13px/1.4 system-ui, sans-serif }
    img[src] { position: fixed; inset: 0; width: 100%; height: 100%; object-fit: contain; object-position: top }
    footer { position: fixed; inset: auto 12px 12px; display: flex; gap: 10px; align-items: center; max-width: 860px; margin: auto;
      padding: 7px 8px 7px 14px; border-left: 6px solid var(--owner); border-radius: 10px; color: #fff; background: #15161bee; box-shadow: 0 2px 12px #0006 }
    footer > * { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
    strong { flex: none; max-width: 40%; font-size: 14px }
    #doing { flex: 1 }
    #address { max-width: 30%; opacity: 0.7 }
    button { flex: none; padding: 6px 12px; border: 0; border-radius: 7px; font: inherit; font-weight: 600; color: #15161b; background: #fff; cursor: pointer }
    img:active ~ footer button { outline: 3px solid var(--owner) }
  </style><img alt="" draggable="false" title="A live picture of the agent's page. Take over to use it.">
  <footer><strong id="name"></strong><span id="doing"></span><span id="address"></span><button id="action"></button></footer>`
  document.getElementById('action')?.addEventListener('click', ({ detail }) => detail <= 1 && signal?.('pressed'))
  const report = (): void => signal?.(document.hidden ? 'hidden' : 'shown')
  document.addEventListener('visibilitychange', report)
  report()
}

/** Names and titles are an agent's or a page's, so they go in as text. */
export function showView({ title, color, ...texts }: MirrorView): void {
  document.title = title
  document.body.style.setProperty('--owner', color)
  for (const [id, text] of Object.entries(texts))
    Object.assign(document.getElementById(id) ?? {}, { textContent: text, hidden: text === null })
}

export async function showFrame(jpeg: string): Promise<void> {
  const [image] = document.images
  if (!image) return
  image.src = `data:image/jpeg;base64,${jpeg}`
  await image.decode().catch(() => {})
}
