// Where a path leads, whatever its spelling. Folders are compared by identity, which sees through letter case and mounts.
import { readlinkSync, statSync, lstatSync } from 'node:fs'
import { opendir } from 'node:fs/promises'
import { dirname, isAbsolute, join, parse, relative, sep } from 'node:path'

const LINKS_FOLLOWED = 40

/** These lead into the process that follows them, so the host cannot tell where they would lead a browser. */
const PER_PROCESS = /^\/(proc|dev\/fd)(\/|$)/

/** A folder with more entries than this is not searched for links, and counts as having any. */
const ENTRIES_SEARCHED = 200_000

function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

const partsOf = (path: string): string[] => path.slice(parse(path).root.length).split(sep === '/' ? '/' : /[\\/]/)

/** The path with every link followed, also where its end does not exist. Undefined if that cannot be known. */
export function followLinks(path: string): string | undefined {
  // Bytes that are no UTF-8 were lost on the way here.
  if (path.includes('\ufffd')) return undefined
  let here = isAbsolute(path) ? parse(path).root : process.cwd()
  const rest = partsOf(path).reverse()
  for (let links = 0, part; (part = rest.pop()) !== undefined;) {
    const next = join(here, part)
    if (PER_PROCESS.test(next)) return undefined
    const target = attempt(() => lstatSync(next).isSymbolicLink() && readlinkSync(next))
    if (!target) here = next
    else if (++links > LINKS_FOLLOWED || target.includes('\ufffd')) return undefined
    else {
      if (isAbsolute(target)) here = parse(target).root
      rest.push(...partsOf(target).reverse())
    }
  }
  return here
}

function identityOf(path: string): string {
  const stats = attempt(() => statSync(path, { bigint: true }))
  return stats?.ino ? `${stats.dev} ${stats.ino}` : path
}

/** The way from the folder down to a path that has no links: empty for the folder itself, undefined from outside it. */
export function pathWithin(folder: string, path: string): string | undefined {
  const wanted = identityOf(folder)
  for (let above = path; ; above = dirname(above)) {
    if (identityOf(above) === wanted) return relative(above, path)
    if (above === dirname(above)) return undefined
  }
}

/** Whether a link in the folder, or in a folder that it links to, matches. False for a file. */
export async function hasLink(folder: string, matches: (link: string) => boolean): Promise<boolean> {
  const folders = new Set([folder])
  let entries = 0
  for (const each of folders) {
    for await (const entry of await opendir(each).catch(() => [])) {
      const path = join(each, entry.name)
      if (++entries > ENTRIES_SEARCHED || (entry.isSymbolicLink() && matches(path))) return true
      if (!entry.isFile()) folders.add(followLinks(path) ?? path)
    }
  }
  return false
}
