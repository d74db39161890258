// Templates on disk: each version is a folder, with the logins as data and the files that are copied as they are.
import { statSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isName, NAME_RULE } from '../../../shared/names'
import { messageOf, Refusal } from '../../../shared/refusal'
import type { SavedTemplate, TemplateView } from '../../../shared/sessions'
import type { Settings } from '../../../shared/settings'
import { bytesUnder } from '../../sessions/folders'
import { withScratch } from '../../sessions/scratch'
import { KeyedMutex } from '../../system/keyed-mutex'
import { sitesIn } from '../logins'
import { copyPrivately } from '../profile-files'
import { draftFrom, nextVersion, type SaveOptions, type Source } from './draft'
import { emptyTemplate, readTemplate, tryReading, writeTemplate, type Template } from './template-file'
import { TemplateVersions } from './versions'

export function checkTemplateName(name: string): void {
  if (isName(name) && name !== '.' && name !== '..') return
  throw new Refusal(
    'bad-request',
    `${JSON.stringify(name.slice(0, 200))} is not a template's name. A name is ${NAME_RULE}`,
  )
}

export class Templates {
  readonly #mutex = new KeyedMutex()
  readonly #versions: TemplateVersions
  /** A template is read before each tool call of its sessions. */
  readonly #lastReadByName = new Map<string, { stamp: string; template: Template }>()

  constructor(
    private readonly home: string,
    private readonly settings: () => Settings,
  ) {
    this.#versions = new TemplateVersions(home)
  }

  has(name: string): boolean {
    return this.#versions.current(name) !== undefined
  }

  read(name: string): Template {
    const folder = this.#folder(name)
    const { ino, mtimeMs, size } = statSync(join(folder, 'template.json'), { throwIfNoEntry: false }) ?? {}
    const stamp = `${folder} ${ino} ${mtimeMs} ${size}`
    const known = this.#lastReadByName.get(name)
    const template = known?.stamp === stamp ? known.template : readTemplate(folder)
    if (!template) throw this.#notFound(name)
    this.#lastReadByName.set(name, { stamp, template })
    return template
  }

  list(): Promise<TemplateView[]> {
    return Promise.all(this.#all().map((template) => this.#view(template)))
  }

  /** Fills a user data folder with its files. Those have the logins that are `inFiles`. */
  copyTo(name: string, folder: string): Promise<Template> {
    return this.#mutex.run(name, async () => {
      const template = this.read(name)
      await mkdir(join(folder, 'Default'), { recursive: true, mode: 0o700 })
      await copyPrivately(join(this.#folder(name), 'profile'), folder)
      return template
    })
  }

  /** Replaces a template of that name only once the new one is whole, and keeps the old one for `undo`. */
  save(name: string, source: Source, options: SaveOptions = {}): Promise<SavedTemplate> {
    checkTemplateName(name)
    return withScratch(this.home, async (scratch) => {
      const deps = { home: this.home, settings: this.settings() }
      const draft = await draftFrom(deps, join(scratch, 'draft'), source, options.sites ?? null)
      return this.#mutex.run(name, async () => {
        const oldFolder = this.#versions.current(name)
        // A save is how a damaged template is mended.
        const last = oldFolder && (options.merge ? this.read(name) : tryReading(oldFolder))
        const old = oldFolder && last ? { folder: oldFolder, template: last } : null
        const { folder, template, warnings } = await nextVersion(name, old, draft, options, join(scratch, 'merged'))
        await this.#commit(template, folder)
        return { template: await this.#view(template), copied: draft.copied, warnings }
      })
    })
  }

  /** Changes the current version in place, or makes the template if there is none. */
  edit(name: string, change: (template: Template) => Template | Promise<Template>): Promise<void> {
    checkTemplateName(name)
    return this.#mutex.run(name, async () => {
      const template = this.has(name) ? this.read(name) : emptyTemplate(name)
      const changed = await change(template)
      if (changed === template) return
      if (this.has(name)) writeTemplate(this.#folder(name), changed)
      else await withScratch(this.home, (scratch) => this.#commit(changed, join(scratch, 'new')))
      this.#lastReadByName.delete(name)
    })
  }

  /** Changes the version before the last save, if there is one. */
  editPrevious(name: string, change: (template: Template) => Template): Promise<void> {
    return this.#mutex.run(name, async () => {
      const folder = this.#versions.previous(name)
      const template = folder && tryReading(folder)
      if (folder && template) writeTemplate(folder, change(template))
      return Promise.resolve()
    })
  }

  /** Goes back to the version before the last save. A second undo returns to the newer one. */
  undo(name: string): Promise<TemplateView> {
    return this.#mutex.run(name, async () => {
      this.#folder(name)
      if (!this.#versions.previous(name))
        throw new Refusal('conflict', `The template "${name}" has been saved only once, so there is nothing to undo.`)
      const { follows = [] } = tryReading(this.#folder(name)) ?? {}
      await this.#versions.swap(name)
      if (!isDeepStrictEqual(this.read(name).follows, follows))
        writeTemplate(this.#folder(name), { ...this.read(name), follows })
      return this.#view(this.read(name))
    })
  }

  remove(name: string): Promise<void> {
    return this.#mutex.run(name, async () => {
      this.#folder(name)
      await this.#versions.remove(name)
      this.#lastReadByName.delete(name)
    })
  }

  async #commit(template: Template, folder: string): Promise<void> {
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 })
      writeTemplate(folder, template)
      await this.#versions.replace(template.name, folder)
      this.#lastReadByName.delete(template.name)
    } catch (error) {
      throw new Refusal('unavailable', `The template "${template.name}" was not changed: ${messageOf(error)}`)
    }
  }

  /** The current version's folder, even if it is damaged. Refuses if there is no such template. */
  #folder(name: string): string {
    const folder = this.#versions.current(name)
    if (!folder) throw this.#notFound(name)
    return folder
  }

  #notFound(name: string): Refusal {
    const names = this.#all().map((other) => other.name)
    const others = names.length > 0 ? `The templates are: ${names.join(', ')}.` : 'Make one with `tabyard login`.'
    const setting = name === this.settings().defaultTemplate ? ', which the setting "defaultTemplate" names' : ''
    return new Refusal('not-found', `There is no template ${JSON.stringify(name)}${setting}. ${others}`)
  }

  #all(): Template[] {
    return this.#versions.all().flatMap((folder) => tryReading(folder) ?? [])
  }

  async #view({ name, savedAt, sites, logins, follows }: Template): Promise<TemplateView> {
    const canUndo = this.#versions.previous(name) !== undefined
    const bytes = await bytesUnder(this.#folder(name))
    return {
      name,
      savedAt,
      sites,
      signedInTo: sitesIn(logins),
      follows,
      bytes,
      isDefault: name === this.settings().defaultTemplate,
      canUndo,
    }
  }
}
