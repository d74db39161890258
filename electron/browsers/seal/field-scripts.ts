// Page scripts that learn what the person enters in a document's secret fields, and then keep it out of pictures. They
// run in the isolated world, so they work in the real window too, and the page cannot see them.
import type { isSecretField } from '../secret-fields'
import type { Entry } from './secrets'

type Field = HTMLElement & Partial<Pick<HTMLInputElement, 'type' | 'value' | 'defaultValue' | 'maxLength' | 'labels'>>

/** What these scripts keep in a document's isolated world. */
interface World {
  secretFields?: {
    /** The fields that were filled, and what they hold. */
    filled: Map<Field, string>
    /** Reports once more, and stops watching. */
    stop?(): void
    unmask?(): void
  }
}

/** Reports each entry to the function `binding`. `sinceLoad` counts what the fields hold already, too. */
export function watchFields(binding: string, isSecret: typeof isSecretField, sinceLoad: boolean): void {
  const SWEEP_MS = 250
  const LONGEST_VALUE = 20_000
  const state = ((globalThis as World).secretFields ??= { filled: new Map<Field, string>() })
  state.stop?.()
  state.unmask?.()
  const known = new Map<Field, { slot: string; first: string; last: string; isSecret: boolean }>()
  const reported = new Map<string, string>()
  const newSlot = (): string => Math.random().toString(36)
  const boxesSlot = newSlot()
  const valueOf = (field: Field): string => (field.isContentEditable ? field.innerText : (field.value ?? ''))
  const holdsText = (field: Field): boolean =>
    field.isContentEditable ||
    field.matches(
      'textarea, select, input:not([type=hidden], [type=checkbox], [type=radio], [type=file], [type=submit], [type=button], [type=reset], [type=image])',
    )

  function meet(field: Field, first: string): void {
    if (!known.has(field) && holdsText(field))
      known.set(field, { slot: newSlot(), first, last: first, isSecret: isSecret(field) })
  }

  function meetAll(root: ParentNode, countsAsFilled: boolean): void {
    for (const field of root.querySelectorAll<Field>('input, textarea, select'))
      meet(field, (countsAsFilled ? field.defaultValue : undefined) ?? valueOf(field))
  }

  /** The host adds the binding just after a document begins. What could not be reported then is tried at the next sweep. */
  function report(entry: Entry): void {
    const send = (globalThis as unknown as Record<string, ((text: string) => void) | undefined>)[binding]
    const text = JSON.stringify({ ...entry, value: entry.value.slice(0, LONGEST_VALUE) })
    if (!send || reported.get(entry.slot) === text) return
    reported.set(entry.slot, text)
    send(text)
  }

  function sweep(): void {
    meetAll(document, true)
    // A code is often split over boxes of one character, of which only the first is marked.
    const hasBoxes = [...known].some(([field, facts]) => field.maxLength === 1 && facts.isSecret)
    for (const [field, facts] of known) {
      const value = valueOf(field)
      // A field that the page has emptied was sent, so what it held stays a secret.
      if (value === '' && facts.last !== '') facts.slot = newSlot()
      // Once secret, always: "show password" makes a password field a plain one.
      if (value !== facts.last || field.type === 'password')
        facts.isSecret ||= isSecret(field) || (hasBoxes && field.maxLength === 1)
      facts.last = value
      if (!facts.isSecret || value === '' || (value === facts.first && !reported.has(facts.slot))) continue
      state.filled.set(field, value)
      report({ slot: facts.slot, value, isSecret: true })
    }
    const boxes = [...known.keys()].filter((field) => field.maxLength === 1 && state.filled.has(field))
    if (boxes.length > 1)
      report({ slot: boxesSlot, value: boxes.map((box) => state.filled.get(box)).join(''), isSecret: true })
    const short = [...state.filled.values()].filter(({ length }) => length > 2 && length < 6)
    for (const { slot, last, isSecret } of known.values())
      if (!isSecret && last.length < 200 && short.some((value) => last.includes(value)))
        report({ slot, value: last, isSecret })
  }

  function notice(event: Event): void {
    const field = event.composedPath()[0] as Field
    if (field.nodeType !== Node.ELEMENT_NODE) return
    meet(field, field.defaultValue ?? '')
    meetAll(field.getRootNode() as ParentNode, true)
    const facts = known.get(field)
    // The person has deleted it themselves.
    if (facts && event.type === 'input' && valueOf(field) === '' && reported.has(facts.slot))
      report({ slot: facts.slot, value: '', isSecret: facts.isSecret })
    sweep()
    // An attempt that was committed stays a secret when the person types another.
    if (facts && event.type === 'change') facts.slot = newSlot()
    // Again after the page's own listeners, which may format the value or spread it over boxes.
    setTimeout(() => stopped.signal.aborted || sweep())
  }

  const stopped = new AbortController()
  meetAll(document, sinceLoad)
  for (const type of ['focusin', 'pointerdown', 'input', 'paste', 'change', 'submit'])
    addEventListener(type, notice, { capture: true, signal: stopped.signal })
  const timer = setInterval(sweep, SWEEP_MS)
  state.stop = () => {
    sweep()
    stopped.abort()
    clearInterval(timer)
    state.stop = undefined
  }
}

/** Ends `watchFields`, and draws what was filled as dots, also in a field that the page makes later to show it. */
export function maskFields(): void {
  const state = (globalThis as World).secretFields
  state?.stop?.()
  if (!state || state.filled.size === 0 || state.unmask) return
  const STYLE = '-webkit-text-security'
  const masked = new Set<Field>()
  const values = new Set([...state.filled.values()].filter(({ length }) => length > 2))
  const mask = (): void => {
    const copies = [...document.querySelectorAll('input')].filter(({ value }) => values.has(value))
    for (const field of [...state.filled.keys(), ...copies]) {
      if (field.style.getPropertyValue(STYLE) === '') field.style.setProperty(STYLE, 'disc', 'important')
      masked.add(field)
    }
  }
  const observer = new MutationObserver(mask)
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ['type'] })
  mask()
  state.unmask = () => {
    observer.disconnect()
    for (const field of masked) field.style.removeProperty(STYLE)
    state.unmask = undefined
  }
}

export function maskFocusedField(): void {
  let field = document.activeElement
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement
  if (field instanceof HTMLElement && field.matches(':read-write'))
    field.style.setProperty('-webkit-text-security', 'disc')
}
