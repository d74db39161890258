// Some options of @playwright/mcp change how a page loads: a user agent, an init script, a proxy's password. They take
// effect only once the server is attached. So a tab that is reopened for such a server shows an empty page until then.

/** A tab whose owner's server has not come by then loads without it. */
const LONGEST_DELAY_MS = 30_000

export class DelayedLoads {
  readonly #requests = new Set<{ key: string }>()
  readonly #delaysByTab = new Map<string, { load(): Promise<unknown>; timer: NodeJS.Timeout }>()

  /** Delays the tabs that this session reopens while the job runs. */
  async during<Result>(key: string, job: () => Promise<Result>): Promise<Result> {
    const request = { key }
    this.#requests.add(request)
    try {
      return await job()
    } finally {
      this.#requests.delete(request)
    }
  }

  isWanted(key: string): boolean {
    return [...this.#requests].some((request) => request.key === key)
  }

  add(id: string, load: () => Promise<unknown>): void {
    const timer = setTimeout(() => void this.load([{ id }]), LONGEST_DELAY_MS).unref()
    this.#delaysByTab.set(id, { load, timer })
  }

  has({ id }: { id: string }): boolean {
    return this.#delaysByTab.has(id)
  }

  /** Loads those of the tabs that still wait. */
  async load(tabs: readonly { id: string }[]): Promise<void> {
    const loads = tabs.map(async ({ id }) => {
      const delay = this.#delaysByTab.get(id)
      this.#delaysByTab.delete(id)
      clearTimeout(delay?.timer)
      await delay?.load()
    })
    await Promise.allSettled(loads)
  }
}
