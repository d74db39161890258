// Which local files a client's command would have the browser read.
import type { Params } from '../browsers/message'

export interface NamedFiles {
  /** `file:` addresses that it would load. */
  addresses: string[]
  /** Files and folders that it would hand to a page, or load as an extension. */
  paths: string[]
}

export interface Asker {
  owner: string | null
  /** Whether it is a process of this user's on this machine. */
  isLocal(): Promise<boolean>
}

/** `rules/home-guard.ts` is this. */
export interface FileCheck {
  /** Rejects with the reason if the asker may not have them. */
  checkFiles(asker: Asker, files: NamedFiles): Promise<void>
  /** Where the asker's downloads go, or a rejection with the reason. `choosesNames` is false where Chrome names each at random. */
  downloadFolder(asker: Asker, asked: string, choosesNames: boolean): Promise<string>
  /** Settles once the requests of that browser's `file:` pages are checked too. */
  guard(browser: string): Promise<void>
}

/** The `file:` address that this one shows, if it shows one. */
export function fileAddressIn(address: unknown): URL | undefined {
  if (typeof address !== 'string' || !URL.canParse(address)) return undefined
  const url = new URL(address)
  if (url.protocol === 'view-source:') return fileAddressIn(url.href.replace(/^(view-source:\s*)+/i, ''))
  return url.protocol === 'file:' ? url : undefined
}

const READERS_BY_METHOD: Record<string, (params: Params) => { address?: unknown; paths?: unknown }> = {
  'Page.navigate': ({ url }) => ({ address: url }),
  'Target.createTarget': ({ url }) => ({ address: url }),
  'Network.loadNetworkResource': ({ url }) => ({ address: url }),
  'Fetch.continueRequest': ({ url }) => ({ address: url }),
  'PWA.install': ({ installUrlOrBundleUrl }) => ({ address: installUrlOrBundleUrl }),
  'PWA.launch': ({ url }) => ({ address: url }),
  'PWA.launchFilesInApp': ({ files }) => ({ paths: files }),
  'DOM.setFileInputFiles': ({ files }) => ({ paths: files }),
  'Input.dispatchDragEvent': ({ data }) => ({ paths: (data as Params | null | undefined)?.files }),
  'Extensions.loadUnpacked': ({ path }) => ({ paths: path }),
}

export const METHODS_WITH_FILES: ReadonlySet<string> = new Set(Object.keys(READERS_BY_METHOD))

/** Undefined if it names none. */
export function filesNamedBy(method: string, params: Params): NamedFiles | undefined {
  const { address, paths } = METHODS_WITH_FILES.has(method) ? (READERS_BY_METHOD[method]?.(params) ?? {}) : {}
  const files = {
    addresses: fileAddressIn(address) ? [String(address)] : [],
    paths: [paths].flat().filter((path) => typeof path === 'string'),
  }
  return files.addresses.length + files.paths.length > 0 ? files : undefined
}
