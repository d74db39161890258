// The messages of Playwright's own protocol that name files on the host's machine.
import type { Params } from '../message'

/** Calls without any of these are passed on unparsed. A key can be spelt with `\u` too. */
const MAY_NAME_FILES = /"(url|baseURL|localPaths|localDirectory|outputFile|saveAs|startServer|send)"|\\u00[4-7]/
const PATH_PARAMS = ['localPaths', 'localDirectory', 'outputFile']

export interface FileCall {
  id: unknown
  /** What it sends on a CDP session, or its address as `Page.navigate` would have it. */
  command: { method: string; params: Params }
  /** A remote Playwright sends a file's content and fetches its own. It never names a path of the server's. */
  namesPath: boolean
  /** `browser.bind()`, whose socket would lead around every check. */
  opensServer: boolean
}

export function fileCallIn(call: Buffer): FileCall | undefined {
  const text = call.toString()
  if (!MAY_NAME_FILES.test(text)) return undefined
  try {
    const { id, method, params = {} } = JSON.parse(text) as { id: unknown; method: unknown; params?: Params }
    const command =
      method === 'send'
        ? { method: String(params.method), params: (params.params ?? {}) as Params }
        : { method: 'Page.navigate', params: { url: params.url ?? params.baseURL } }
    const namesPath = method === 'saveAs' || PATH_PARAMS.some((name) => name in params)
    return { id, command, namesPath, opensServer: method === 'startServer' }
  } catch {
    return undefined
  }
}

/** The `file:` address that a frame has, if this event of the server's reports a new frame or a navigation. */
export function fileShownBy(event: Buffer): string | undefined {
  if (!event.includes('file:')) return undefined
  const { method, params } = JSON.parse(event.toString()) as { method?: string; params?: Params }
  const isNewFrame = method === '__create__' && params?.type === 'Frame'
  const frame = isNewFrame ? (params.initializer as Params) : method === 'navigated' ? params : undefined
  return typeof frame?.url === 'string' && frame.url.includes('file:') ? frame.url : undefined
}
