import { statSync, watch, type FSWatcher } from 'node:fs'
import { basename } from 'node:path'
import type { SettingName, Settings, SettingsView } from '../../shared/settings'
import { Emitter } from './emitter'
import { isInFile, readSettings, settingsPath, writeSettings } from './settings-file'

/** The settings of a running host, which follow edits to `config.json`. */
export class LiveSettings extends Emitter<{ changed: [SettingsView] }> {
  #view: SettingsView
  #stamp: string
  /** True from a look at the file until the host next waits for an event. */
  #isChecked = false
  readonly #watcher: FSWatcher | undefined

  constructor(private readonly home: string) {
    super()
    this.#stamp = this.#readStamp()
    this.#view = readSettings(home)
    try {
      // The folder is watched, since editors replace the file.
      this.#watcher = watch(home, (_, name) => name === basename(settingsPath(home)) && this.#refresh())
      this.#watcher.on('error', () => this.#watcher?.close())
    } catch {
      // Out of watches: edits still apply at the next read.
    }
  }

  /** Looks at the file's stamp, so that a read just after an edit cannot beat the watcher. Not for every message. */
  get view(): SettingsView {
    if (!this.#isChecked) {
      this.#isChecked = true
      process.nextTick(() => (this.#isChecked = false))
      this.#refresh()
    }
    return this.#view
  }

  get current(): Settings {
    return this.view.settings
  }

  isChosen(name: SettingName): boolean {
    return isInFile(this.home, name)
  }

  update(values: Record<string, unknown>): SettingsView {
    writeSettings(this.home, values)
    this.#refresh()
    return this.#view
  }

  close(): void {
    this.#watcher?.close()
  }

  #readStamp(): string {
    try {
      const stats = statSync(settingsPath(this.home), { bigint: true, throwIfNoEntry: false })
      return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}` : ''
    } catch {
      return ''
    }
  }

  #refresh(): void {
    const stamp = this.#readStamp()
    if (stamp === this.#stamp) return
    this.#stamp = stamp
    this.#view = readSettings(this.home, this.#view.settings)
    this.emit('changed', this.#view)
  }
}
