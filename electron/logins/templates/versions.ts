// The folders of a template's versions. One rename makes a new version current, so no failure can lose both versions.
import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { templateFolder, templatesFolder } from '../../sessions/folders'
import { discard } from '../../sessions/scratch'

/** A version in `incoming` is the current one already. Moving it on to `settled` only makes room for the next. */
interface Places {
  incoming: string
  settled: string
  previous: string
}

function placesOf(home: string, folderName: string): Places {
  const inFolder = (beneath: string): string => join(templatesFolder(home), beneath, folderName)
  return { incoming: inFolder('incoming'), settled: inFolder(''), previous: inFolder('previous') }
}

const newestFirst = ({ incoming, settled, previous }: Places): string[] =>
  [incoming, settled, previous].filter((folder) => existsSync(folder))

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 })
  renameSync(from, to)
}

export class TemplateVersions {
  constructor(private readonly home: string) {}

  /** The folder of each template's current version. */
  all(): string[] {
    const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : [])
    const names = [...namesIn(templatesFolder(this.home)), ...namesIn(join(templatesFolder(this.home), 'incoming'))]
    return [...new Set(names)].sort().flatMap((name) => newestFirst(placesOf(this.home, name)).slice(0, 1))
  }

  current(name: string): string | undefined {
    return newestFirst(this.#places(name))[0]
  }

  previous(name: string): string | undefined {
    return newestFirst(this.#places(name))[1]
  }

  /** Makes a folder the current version. If this rejects, the current version is unchanged. */
  async replace(name: string, folder: string): Promise<void> {
    await this.#commit(this.#places(name), folder)
  }

  /** Swaps the current and the previous version. */
  async swap(name: string): Promise<void> {
    const places = this.#places(name)
    await this.#commit(places, places.previous)
  }

  async remove(name: string): Promise<void> {
    // Oldest first, so that a failure cannot make an old version current.
    for (const folder of newestFirst(this.#places(name)).reverse()) await discard(this.home, folder)
  }

  #places(name: string): Places {
    return placesOf(this.home, basename(templateFolder(this.home, name)))
  }

  async #commit(places: Places, folder: string): Promise<void> {
    await this.#settle(places)
    move(folder, places.incoming)
    // The new version is current whether or not this works, and the next commit tries again.
    await this.#settle(places).catch(() => {})
  }

  async #settle({ incoming, settled, previous }: Places): Promise<void> {
    if (!existsSync(incoming)) return
    const erased = existsSync(settled) && discard(this.home, previous)
    if (erased) move(settled, previous)
    move(incoming, settled)
    await erased
  }
}
