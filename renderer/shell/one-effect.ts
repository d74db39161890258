// One click or key, one effect. The second half of a double click would undo a toggle, answer the next request,
// or land on whatever the first half uncovered. It is dropped here, before any control sees it.

/** Where pressing again means something: text fields, a taken-over page, and controls that step. */
const TAKES_REPEATS = 'input:not([type=checkbox]), textarea, canvas, [data-repeats]'
/** Keys that are held to move. */
const MOVING_KEYS = /^(Arrow|Page|Tab$)/
/** Menus open and dialogs close on `pointerdown`, which carries no count of clicks. These are the usual system's. */
const DOUBLE_CLICK = { ms: 500, pixels: 4 }

const takesRepeats = ({ target }: Event): boolean => target instanceof Element && target.closest(TAKES_REPEATS) !== null

export function dropRepeats(): void {
  const on = <Name extends keyof WindowEventMap>(name: Name, listener: (event: WindowEventMap[Name]) => void): void =>
    window.addEventListener(name, listener, { capture: true })
  let last: PointerEvent | undefined
  let first: EventTarget | null = null
  let isPressRepeated = false
  const isWanted = (event: Event): boolean => event.target === first && takesRepeats(event)

  on('pointerdown', (event) => {
    isPressRepeated =
      event.button === last?.button &&
      event.timeStamp - last.timeStamp < DOUBLE_CLICK.ms &&
      Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) <= DOUBLE_CLICK.pixels
    last = event
  })
  for (const name of ['pointerdown', 'pointerup'] as const)
    on(name, (event) => isPressRepeated && !isWanted(event) && event.stopImmediatePropagation())

  on('mousedown', ({ detail, target }) => detail <= 1 && (first = target))
  for (const name of ['mousedown', 'mouseup', 'click'] as const) {
    on(name, (event) => {
      if (event.detail <= 1 || isWanted(event)) return
      event.stopImmediatePropagation()
      // A double click on plain text still selects a word.
      if (name === 'click' || event.target !== first || (first instanceof Element && first.closest('button')))
        event.preventDefault()
    })
  }

  on('keydown', (event) => {
    last = undefined
    const isSubmit = event.key === 'Enter' && event.target instanceof HTMLInputElement
    if (!event.repeat || MOVING_KEYS.test(event.key) || (takesRepeats(event) && !isSubmit)) return
    event.stopImmediatePropagation()
    event.preventDefault()
  })
}
