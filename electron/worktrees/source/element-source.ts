// Leads from an element of a development build to the file and line that wrote it. All that it reads is the page's word.
import { readFileSync, statSync } from 'node:fs'
import { basename, join, relative, sep } from 'node:path'
import { AnyMap, originalPositionFor } from '@jridgewell/trace-mapping'
import type { ElementSource } from '../../../shared/steering'
import { clip } from '../../../shared/words'
import { runInPage, type PageObject } from '../../browsers/page-script'
import { fetchText, leadsOf, type Lead } from './page-scripts'
import { vueLineOf } from './vue-line'

const TIMEOUT = { timeoutMs: 3000 }
const SCRIPT_LENGTH = 30e6
const COMPONENT_BYTES = 1e6
const STACK_FRAME = /^\s+at (?:.*? \()?(https?:\/\/.+):(\d+):(\d+)\)?$/gm
const LIBRARY = /node_modules/

/** A worktree, and the folder in it that the page's server runs in. */
export interface SourceRoot {
  root: string
  folder: string
}

/** A build names a file by an address, a path from its own root, or a path in a container. Its end is the same in each. */
export function fileIn({ root, folder }: SourceRoot, name: string): string | undefined {
  const parts = name.split(/[\\/]/).filter((part) => !/^\.{0,2}$/.test(part))
  return parts
    .slice(-30)
    .flatMap((_, start, all) => [folder, ''].map((base) => join(root, base, ...all.slice(start))))
    .find((path) => sizeOf(path) !== undefined)
}

function sizeOf(path: string): number | undefined {
  try {
    const stats = statSync(path)
    return stats.isFile() ? stats.size : undefined
  } catch {
    return undefined
  }
}

async function placeInStack(element: PageObject, stack: string): Promise<{ file: string; line: number } | undefined> {
  // The first frame is React's own function that makes an element.
  const [, url = '', line, column] = [...stack.matchAll(STACK_FRAME)][1] ?? []
  if (!url || LIBRARY.test(url)) return undefined
  const script = await runInPage(element, fetchText, [url, SCRIPT_LENGTH], TIMEOUT)
  const [, address] =
    /^\/\/# sourceMappingURL=(\S+)/.exec(script.slice(script.lastIndexOf('//# sourceMappingURL='))) ?? []
  if (!address) return undefined
  const mapUrl = address.startsWith('data:') ? undefined : new URL(address, url).href
  const json = mapUrl
    ? await runInPage(element, fetchText, [mapUrl, SCRIPT_LENGTH], TIMEOUT)
    : Buffer.from(address.slice(address.indexOf(',') + 1), 'base64').toString()
  const found = originalPositionFor(new AnyMap(json, mapUrl ?? url), { line: Number(line), column: Number(column) - 1 })
  if (found.source === null) return undefined
  return { file: decodeURIComponent(new URL(found.source).pathname).replace(/^\/(@fs(?=\/))?/, ''), line: found.line }
}

async function follow(
  element: PageObject,
  lead: Lead,
  root: SourceRoot | undefined,
): Promise<ElementSource | undefined> {
  const place = 'stack' in lead ? await placeInStack(element, lead.stack) : lead
  if (!place || LIBRARY.test(place.file)) return undefined
  const path = root && fileIn(root, place.file)
  let line = 'line' in place ? place.line : 1
  if ('path' in place && path?.endsWith('.vue') && (sizeOf(path) ?? 0) <= COMPONENT_BYTES)
    line = await vueLineOf(readFileSync(path, 'utf8'), place.path)
  const file = clip(path ? relative(root.root, path).replaceAll(sep, '/') : place.file, 1000)
  const component = clip(lead.component || basename(file).replace(/\.\w+$/, ''), 100)
  return Number.isSafeInteger(line) ? { component, file, line } : undefined
}

/** The nearest place in the project's own code. Null for a page with no such data. */
export async function sourceOf(
  element: PageObject<Element>,
  root: SourceRoot | undefined,
): Promise<ElementSource | null> {
  try {
    for (const lead of await runInPage(element, leadsOf, [], TIMEOUT)) {
      const source = await follow(element, lead, root)
      if (source) return source
    }
  } catch {
    // The selector alone is still of use.
  }
  return null
}
