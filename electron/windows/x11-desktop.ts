// What CDP cannot do to one Chrome's windows under X11, asked of the window manager: their stacking, the task bar and the focus.
import type { Reply, XClient } from 'x11'
import { ignore, settlesWithin } from '../system/deadline'
import { Emitter } from '../system/emitter'

const ATOMS = [
  '_NET_ACTIVE_WINDOW',
  '_NET_CLIENT_LIST_STACKING',
  '_NET_RESTACK_WINDOW',
  '_NET_WM_PID',
  '_NET_WM_STATE',
  '_NET_WM_STATE_HIDDEN',
  '_NET_WM_STATE_SKIP_TASKBAR',
  'WM_WINDOW_ROLE',
] as const
type Atom = (typeof ATOMS)[number]

/** A window manager obeys a pager, whereas it may refuse an application. */
const AS_PAGER = 2
const BELOW = 1
const STRUCTURE_NOTIFY = 1 << 17
const PROPERTY_CHANGE = 1 << 22
const CONNECT_MS = 2000
/** How long before and after the host hears of a new tab its window may take the focus. */
const GRAB_MS = 700
/** How long a window that the person has asked for may take to get the focus. */
const SHOW_MS = 3000

/** The pixels at the top of a window that show no page. */
const TAB_STRIP = 80

/** Undefined after an error, as for a window that has closed. Returning true tells the library that it was handled. */
function replyTo<Value>(request: (reply: Reply<Value>) => void): Promise<Value | undefined> {
  return new Promise((resolve) => request((error, value) => (resolve(error ? undefined : value), true)))
}

/** Emits `left` whenever the focus has moved, and is with another program. It may have been with this Chrome in between. */
export class X11Desktop extends Emitter<{ left: []; covered: [] }> {
  /** Whether the focused window hides all of this Chrome's pages. `covered` is emitted when that changes. */
  isCovered = false
  readonly #isOursByWindow = new Map<number, boolean>()
  /** The windows that pages have opened, and when. They cannot have a mirror in front, so an agent's are unmapped. */
  readonly #popupsByWindow = new Map<number, { at: number; isAgents: boolean }>()
  #focus = { window: 0, before: 0, since: 0 }
  /** The person's window, and this Chrome's windows that have opened meanwhile. */
  #kept: { window: number; holds: number; opened: number[] } | undefined
  /** Set while such a window is on its way. That the focus is elsewhere does not then mean that the person has left. */
  #showing: NodeJS.Timeout | undefined
  #isMoveDue = false
  #reading: Promise<void> = Promise.resolve()

  private constructor(
    private readonly x: XClient,
    private readonly root: number,
    private readonly atoms: Record<Atom, number>,
    private readonly pid: number,
  ) {
    super()
    x.ChangeWindowAttributes(root, { eventMask: PROPERTY_CHANGE })
    x.on('event', ({ name, wid, atom }) => {
      if (name === 'DestroyNotify') this.#popupsByWindow.delete(wid)
      if (atom === atoms._NET_ACTIVE_WINDOW || atom === atoms._NET_CLIENT_LIST_STACKING) this.#readSoon()
      else if (name === 'ConfigureNotify') this.#readSoon(true)
    })
    this.#readSoon()
  }

  /** Undefined where the display is not X11's, or refuses. */
  static async connect(env: NodeJS.ProcessEnv, pid: number): Promise<X11Desktop | undefined> {
    const display = env.DISPLAY
    if (process.platform !== 'linux' || env.WAYLAND_DISPLAY || !display) return undefined
    const { createClient } = await import('x11')
    let desktop: X11Desktop | undefined
    const connecting = new Promise<{ x: XClient; root: number }>((resolve, reject) => {
      const x = createClient({ display, shm: false }, (error, server) =>
        error ? reject(error) : resolve({ x, root: server.screen[0]?.root ?? 0 }),
      )
      // A window may close before a request about it arrives.
      x.on('error', ignore)
    }).then(async ({ x, root }) => {
      const intern = (name: Atom): Promise<[Atom, number]> =>
        new Promise((resolve) => x.InternAtom(false, name, (_, atom) => resolve([name, atom])))
      // The library shares one cache of atoms among connections, though each server numbers its own.
      Object.assign(x, { atoms: {} })
      const atoms = Object.fromEntries(await Promise.all(ATOMS.map(intern))) as Record<Atom, number>
      desktop = new X11Desktop(x, root, atoms, pid)
      await desktop.#reading
    })
    await settlesWithin(connecting, CONNECT_MS)
    return desktop
  }

  get isFocused(): boolean {
    return this.#isOurs(this.#focus.window)
  }

  /** Whether the person is in one of this Chrome's windows, as opposed to one having only just taken the focus. */
  get hasPerson(): boolean {
    return this.#isOurs(this.#personsWindow)
  }

  get #personsWindow(): number {
    const { window, before, since } = this.#focus
    return this.#kept?.window ?? (this.isFocused && performance.now() - since < GRAB_MS ? before : window)
  }

  /**
   * Until a moment after `work`, a new window of this Chrome goes behind the person's, and any of its windows that takes the
   * focus gives it back. One that has only just taken it does too.
   */
  keepFocus(work?: Promise<unknown>): void {
    const kept = (this.#kept ??= { window: this.#personsWindow, holds: 0, opened: [] })
    const release = (): void => {
      for (const window of kept.opened.splice(0)) void this.#unlistIfMinimised(window)
      if (--kept.holds === 0 && this.#kept === kept) this.#kept = undefined
    }
    kept.holds++
    void Promise.allSettled([work]).then(() => setTimeout(release, GRAB_MS).unref())
    for (const popup of this.#popupsByWindow.values()) popup.isAgents ||= performance.now() - popup.at < GRAB_MS
    this.hidePopups()
    this.#restoreFocus()
  }

  hidePopups(): void {
    for (const [window, { isAgents }] of this.#popupsByWindow)
      if (isAgents && this.#isOurs(window)) this.x.UnmapWindow(window)
  }

  /** The person has asked for a window. */
  letFocusGo(): void {
    this.#kept = undefined
    this.#endShowing()
    this.#showing = setTimeout(() => (this.#endShowing(), this.#readSoon()), SHOW_MS).unref()
    for (const window of this.#popupsByWindow.keys()) this.x.MapWindow(window)
  }

  close(): void {
    this.#endShowing()
    this.x.terminate()
  }

  #endShowing(): void {
    clearTimeout(this.#showing)
    this.#showing = undefined
  }

  #isOurs(window: number): boolean {
    return this.#isOursByWindow.get(window) === true
  }

  async #property(window: number, property: Atom): Promise<Buffer> {
    const found = await replyTo<{ data: Buffer }>((reply) =>
      this.x.GetProperty(0, window, this.atoms[property], 0, 0, 4096, reply),
    )
    return found?.data ?? Buffer.of()
  }

  async #numbers(window: number, property: Atom): Promise<number[]> {
    const data = await this.#property(window, property)
    return Array.from({ length: data.length >> 2 }, (_, index) => data.readUInt32LE(index * 4))
  }

  #ask(window: number, request: Atom, data: number[]): void {
    this.x.SendClientMessage(this.root, window, this.atoms[request], 32, data)
  }

  #listInTaskBar(window: number, isListed: boolean): void {
    this.#ask(window, '_NET_WM_STATE', [Number(!isListed), this.atoms._NET_WM_STATE_SKIP_TASKBAR, 0, AS_PAGER])
  }

  /** A window that is dragged reports each step, so those reads are merged. */
  #readSoon(isMove = false): void {
    if (isMove && this.#isMoveDue) return
    this.#isMoveDue ||= isMove
    const read = async (): Promise<void> => {
      if (isMove) this.#isMoveDue = false
      await this.#read(isMove)
    }
    this.#reading = this.#reading.then(read).catch(ignore)
  }

  /** Its left, top, right and bottom on the screen. All are NaN for a window that has gone. */
  async #edges(window: number): Promise<[number, number, number, number]> {
    const [size, place] = await Promise.all([
      replyTo<{ width: number; height: number }>((reply) => this.x.GetGeometry(window, reply)),
      replyTo<{ destX: number; destY: number }>((reply) => this.x.TranslateCoordinates(window, this.root, 0, 0, reply)),
    ])
    const { destX = NaN, destY = NaN } = place ?? {}
    return [destX, destY, destX + (size?.width ?? NaN), destY + (size?.height ?? NaN)]
  }

  /** `windows` are from the back to the front. Chrome cannot tell: it is started so that covered windows keep drawing. */
  async #noteCover(focused: number, windows: number[]): Promise<void> {
    const ours = windows.filter((window) => this.#isOurs(window))
    const isBehind = ours.length > 0 && ours.every((window) => windows.indexOf(window) < windows.indexOf(focused))
    const [cover, ...behind] = isBehind
      ? await Promise.all([focused, ...ours].map((window) => this.#edges(window)))
      : []
    const isCovered =
      cover !== undefined &&
      behind.every(
        ([left, top, right, bottom]) =>
          left >= cover[0] && top + TAB_STRIP >= cover[1] && right <= cover[2] && bottom <= cover[3],
      )
    if (isCovered === this.isCovered) return
    this.isCovered = isCovered
    this.emit('covered')
  }

  async #read(isMove: boolean): Promise<void> {
    const [[focused = 0], windows] = await Promise.all([
      this.#numbers(this.root, '_NET_ACTIVE_WINDOW'),
      this.#numbers(this.root, '_NET_CLIENT_LIST_STACKING'),
    ])
    for (const window of this.#isOursByWindow.keys()) if (!windows.includes(window)) this.#isOursByWindow.delete(window)
    const added = windows.filter((window) => !this.#isOursByWindow.has(window))
    await Promise.all(added.map((window) => this.#welcome(window)))
    // Between two windows, the focus may be with none for a moment.
    if (focused !== 0 && !isMove) this.#noteFocus(focused)
    await this.#noteCover(focused, windows)
  }

  #noteFocus(focused: number): void {
    if (focused !== this.#focus.window)
      this.#focus = { window: focused, before: this.#focus.window, since: performance.now() }
    if (this.isFocused) {
      this.#endShowing()
      this.#listInTaskBar(focused, true)
      this.#restoreFocus()
    } else {
      if (this.#kept) this.#kept.window = focused
      if (!this.#showing) this.emit('left')
    }
  }

  async #welcome(window: number): Promise<void> {
    const [[pid], role] = await Promise.all([
      this.#numbers(window, '_NET_WM_PID'),
      this.#property(window, 'WM_WINDOW_ROLE'),
    ])
    this.#isOursByWindow.set(window, pid === this.pid)
    this.x.ChangeWindowAttributes(window, { eventMask: STRUCTURE_NOTIFY })
    if (pid !== this.pid) return
    const isPopup = role.toString() === 'pop-up'
    if (isPopup && !this.#popupsByWindow.has(window))
      this.#popupsByWindow.set(window, { at: performance.now(), isAgents: this.#kept !== undefined })
    if (!this.#kept) return
    if (isPopup) return this.hidePopups()
    this.#kept.opened.push(window)
    if (this.#kept.window) this.#ask(window, '_NET_RESTACK_WINDOW', [AS_PAGER, this.#kept.window, BELOW])
  }

  async #unlistIfMinimised(window: number): Promise<void> {
    const states = await this.#numbers(window, '_NET_WM_STATE').catch((): number[] => [])
    if (states.includes(this.atoms._NET_WM_STATE_HIDDEN)) this.#listInTaskBar(window, false)
  }

  /** Activating the person's window raises it too. */
  #restoreFocus(): void {
    const window = this.#kept?.window ?? 0
    const isTaken = window !== 0 && this.isFocused && this.#focus.window !== window
    if (isTaken) this.#ask(window, '_NET_ACTIVE_WINDOW', [AS_PAGER, 0, 0])
  }
}
