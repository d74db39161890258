// The scripts that read a page's state and put it back. They run in an isolated world, which the page cannot see.
import type { isSecretField } from '../../browsers/secret-fields'
import type { PageContent } from './saved-pages'

/** Any element, with what it has if it is a field. */
type Field = HTMLElement & Omit<HTMLInputElement, 'type'> & Pick<HTMLSelectElement, 'options'> & { type: string }
type Value = PageContent['fields'][number][1]

/** `later`: the field cannot take the value yet. `dropped`: it must not be given it. */
type Filling = 'done' | 'later' | 'dropped'

interface Fields {
  byKey(): Map<string, Field>
  valueOf(field: Field): Value
  isEdited(field: Field): boolean
  fill(field: Field, value: Value): Filling
  /** For a tick or a choice whose value a framework keeps. */
  fillBound(field: Field, value: Value): Filling
}

/** What the scripts below share. */
export function fieldsOfPage(): Fields {
  const filled = ((globalThis as { filledFields?: WeakSet<Field> }).filledFields ??= new WeakSet())
  const isTick = (field: Field): boolean => field.type === 'checkbox' || field.type === 'radio'
  const isEditor = (element: Field): boolean => element.isContentEditable && !element.parentElement?.isContentEditable
  return {
    /**
     * Every element of the page, its open shadow roots and its same-origin frames, by a key that finds it again after
     * a reload: what it is called, and how many of that name came before it.
     */
    byKey() {
      const [found, counts] = [new Map<string, Field>(), new Map<string, number>()]
      const visit = (root: ParentNode): void => {
        for (const element of root.querySelectorAll<Field>('*')) {
          const isField = /^(input|textarea|select)$/.test(element.localName)
          // Frameworks make up ids with digits or colons anew at each load.
          const id = /[\d:«]/.test(element.getAttribute('id') ?? '') ? '' : element.getAttribute('id')
          const label = element.getAttribute(isField ? 'name' : 'role')
          const name = [element.localName, id, label, isField && element.type].join('|')
          counts.set(name, (counts.get(name) ?? 0) + 1)
          found.set(`${name}|${counts.get(name)}`, element)
          const inner = element.shadowRoot ?? (element as unknown as HTMLIFrameElement).contentDocument
          if (inner?.querySelectorAll) visit(inner)
        }
      }
      visit(document)
      return found
    },

    valueOf(field) {
      if (isEditor(field)) return field.innerText
      if (field.localName === 'select')
        return [...field.options].flatMap(({ selected, value }) => (selected ? value : []))
      return isTick(field) ? field.checked : field.value
    },

    isEdited(field) {
      if (isEditor(field)) return field.innerText.trim() !== ''
      const fields =
        'textarea, select, input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image])'
      if (!field.matches(fields)) return false
      // React copies the value into the default, so only these show that such a field was edited.
      if (filled.has(field) || field.matches(':user-valid, :user-invalid')) return true
      if (field.matches(':focus') && field.value && !isTick(field)) return true
      if (field.localName !== 'select')
        return isTick(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue
      const options = [...field.options]
      const hasDefault = field.multiple || options.some((option) => option.defaultSelected)
      return hasDefault
        ? options.some((option) => option.selected !== option.defaultSelected)
        : field.options.selectedIndex > 0
    },

    /** Only `input` is fired, since pages often submit a form on `change`. */
    fill(field, value) {
      if (isEditor(field)) {
        // What the page itself put in an editor may have formatting, which plain text would replace.
        if (field.innerText.trim() !== '') return 'done'
        field.innerText = String(value)
      } else if (Array.isArray(value)) {
        if (!value.every((each) => [...field.options].some((option) => option.value === each))) return 'later'
        for (const option of field.options) option.selected = value.includes(option.value)
      } else if (isTick(field)) field.checked = value === true
      else field.value = String(value)
      filled.add(field)
      field.dispatchEvent(new Event('input', { bubbles: true, composed: true }))
      return 'done'
    },

    /**
     * A framework hears only `click` or `change`, and without them the field would show what its app does not hold.
     * Outside a form with a submit button, those events are often the action itself, which must not be repeated.
     */
    fillBound(field, value) {
      // A radio button is cleared by the one that is chosen.
      if (String(this.valueOf(field)) === String(value) || (field.type === 'radio' && !value)) {
        filled.add(field)
        return 'done'
      }
      if (!Array.from(field.form?.elements ?? []).some((each) => (each as Field).type === 'submit')) return 'dropped'
      if (field.matches(':disabled')) return 'later'
      if (isTick(field)) field.click()
      else if (this.fill(field, value) === 'later') return 'later'
      else field.dispatchEvent(new Event('change', { bubbles: true }))
      filled.add(field)
      return 'done'
    },
  }
}

export function readContent(getFields: typeof fieldsOfPage, isSecret: typeof isSecretField): PageContent {
  const fields = getFields()
  const elements = [...fields.byKey()]
  let storage: [string, string][] = []
  try {
    const names = Array.from(sessionStorage, (_, at) => sessionStorage.key(at) ?? '')
    storage = names.map((name) => [name, sessionStorage.getItem(name) ?? ''])
  } catch {
    // A data: URL or a sandboxed page has no storage.
  }
  return {
    sessionStorage: storage,
    fields: elements
      .filter(([, field]) => fields.isEdited(field) && field.type !== 'file' && !isSecret(field))
      .map(([key, field]) => [key, fields.valueOf(field)]),
    scrolls: elements
      .filter(([, box]) => box.scrollLeft || box.scrollTop)
      .map(([key, box]) => [key, box.scrollLeft, box.scrollTop]),
  }
}

export function hasEdits(getFields: typeof fieldsOfPage): boolean {
  const fields = getFields()
  return [...fields.byKey().values()].some((field) => fields.isEdited(field))
}

/** What is still to be put back in a page. */
export type Unfilled = Pick<PageContent, 'fields' | 'scrolls'>

/**
 * Gives what is left once all of it is back, somebody uses the page, or `watchMs` have passed: an app may draw its form
 * late. Null if the page is not at `url`, as after a redirect to a sign-in, which must not get another page's text.
 */
export function fillPage(
  getFields: typeof fieldsOfPage,
  isBoundEvent: string,
  url: string,
  wanted: Unfilled,
  watchMs: number,
): Promise<Unfilled & { isInUse: boolean; dropped: number }> | null {
  if (location.href.split(/[?#]/)[0] !== url) return null
  const page = getFields()
  let { fields, scrolls } = wanted
  let dropped = 0
  const isBound = (field: Field): boolean =>
    !field.dispatchEvent(new Event(isBoundEvent, { cancelable: true, composed: true }))
  const fill = (field: Field | undefined, value: Value): boolean => {
    if (!field) return false
    const filling = typeof value !== 'string' && isBound(field) ? page.fillBound(field, value) : page.fill(field, value)
    if (filling === 'dropped') dropped++
    return filling !== 'later'
  }
  const scroll = (box: Field | undefined, left: number, top: number): boolean => {
    box?.scrollTo({ left, top, behavior: 'instant' })
    return box !== undefined && Math.abs(box.scrollLeft - left) + Math.abs(box.scrollTop - top) < 2
  }
  return new Promise((resolve) => {
    const stop = (isInUse: boolean): void => (clearInterval(timer), resolve({ fields, scrolls, isInUse, dropped }))
    const attempt = (): void => {
      const elements = page.byKey()
      const missing = fields.filter(([key, value]) => !fill(elements.get(key), value))
      // A field that was drawn late has moved what is below it.
      if (missing.length < fields.length) scrolls = wanted.scrolls
      fields = missing
      scrolls = scrolls.filter(([key, left, top]) => !scroll(elements.get(key), left, top))
      if (fields.length + scrolls.length === 0) stop(false)
    }
    // Polled, as no one event tells of changes in shadow roots, frames and layout.
    const timer = setInterval(attempt, 100)
    setTimeout(() => stop(false), watchMs)
    for (const type of ['keydown', 'beforeinput', 'pointerdown', 'wheel'])
      addEventListener(type, () => stop(true), { capture: true, once: true })
    attempt()
  })
}
