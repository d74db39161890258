import { Refusal } from '../../../shared/refusal'
import { PICKER_KINDS, type CheckedInput, type InputEvent } from '../../../shared/watch'
import type { BrowserTab } from '../../browsers/browser-tab'
import { PageObject, runInPage } from '../../browsers/page-script'
import { ignore } from '../../system/deadline'
import { findInFrames, focusedHere } from './frame-worlds'
import { keyEvent } from './keys'

const ESCAPE = { type: 'key', action: 'down', key: 'Escape', code: 'Escape', repeat: false, modifiers: 0 } as const

type Field = HTMLInputElement | HTMLSelectElement

/**
 * In a background tab the browser's picker may not open at all, so a field that was just clicked counts as open.
 * A list that the page styles itself is in the picture already.
 */
function findOpenField(focus: typeof focusedHere, wasClicked: boolean, kinds: readonly string[]): Field | undefined {
  const focused = focus()
  const isOpen = focused?.matches(wasClicked ? ':is(:open, :hover)' : ':is(:open)')
  const fields = [document.querySelector(':is(input:open, select:open)'), isOpen && focused]
  return fields.find((field): field is Field =>
    field instanceof HTMLSelectElement
      ? !field.multiple && field.size <= 1 && getComputedStyle(field).appearance !== 'base-select'
      : field instanceof HTMLInputElement && !field.readOnly && kinds.includes(field.type),
  )
}

function describeField(this: Field): { isOpen: boolean; event: InputEvent } {
  const isOpen = this.matches(':is(:open)')
  if (this instanceof HTMLInputElement) {
    const { type, value, min, max, step } = this
    return { isOpen, event: { type: 'picker', kind: type as (typeof PICKER_KINDS)[number], value, min, max, step } }
  }
  const options = [...this.options]
    .filter((option) => getComputedStyle(option).display !== 'none')
    .map((option) => ({
      index: option.index,
      label: option.label,
      group: option.closest('optgroup')?.label ?? null,
      disabled: option.matches(':disabled'),
      selected: option.selected,
    }))
  return { isOpen, event: { type: 'drop-down', options } }
}

/** Takes a list's index, or a picker's text. Returns false, and changes nothing, if the field does not take it. */
function setField(this: Field, value: string | number): boolean {
  if (this instanceof HTMLSelectElement) {
    if (!this.options[Number(value)]?.matches(':enabled') || this.selectedIndex === value) return true
    this.selectedIndex = Number(value)
  } else {
    const [before, text] = [this.value, String(value)]
    this.value = text
    const isRefused = this.type === 'color' ? this.value !== text.toLowerCase() : text !== '' && this.value === ''
    if (isRefused) this.value = before
    if (this.value === before) return !isRefused
  }
  this.dispatchEvent(new Event('input', { bubbles: true, composed: true }))
  this.dispatchEvent(new Event('change', { bubbles: true }))
  return true
}

/**
 * Brings the person a `<select>`'s list, and the picker of a date, time or colour field.
 * The browser draws those outside the page, where no screencast sees them.
 */
export class FieldPickers {
  #open: { field: PageObject<Field>; type: InputEvent['type'] } | undefined

  constructor(
    private readonly tab: BrowserTab,
    private readonly tell: (event: InputEvent) => void,
  ) {}

  /** Looks for a picker that this input opened. */
  noticeInput(message: CheckedInput): void {
    if (message.type === 'mouse' && message.action === 'up' && ['left', 'none'].includes(message.button))
      this.#look(true).catch(ignore)
    if (message.type === 'key' && message.action === 'up' && [' ', 'Enter'].includes(message.key))
      this.#look(message.key === ' ').catch(ignore)
  }

  chooseOption({ index }: CheckedInput<'option'>): Promise<void> {
    return this.#answer('drop-down', index)
  }

  pick({ value }: CheckedInput<'pick'>): Promise<void> {
    return this.#answer('picker', value)
  }

  close(): void {
    this.#open?.field.release()
    this.#open = undefined
  }

  async #answer(type: InputEvent['type'], value: string | number | null): Promise<void> {
    if (this.#open?.type !== type)
      throw new Refusal('conflict', `No ${type === 'picker' ? 'picker' : 'list'} is open. Click its field first.`)
    const isTaken = value === null || runInPage(this.#open.field, setField, [value])
    this.close()
    if (!(await isTaken))
      throw new Refusal(
        'bad-request',
        'The field does not take that value. Write it as HTML does: 2031-12-24, 18:30 or #ff8800.',
      )
  }

  async #look(wasClicked: boolean): Promise<void> {
    const field = await findInFrames(this.tab, findOpenField, [focusedHere, wasClicked, PICKER_KINDS])
    if (!field) return
    const { isOpen, event } = await runInPage(field, describeField, [])
    this.close()
    this.#open = { field, type: event.type }
    // The browser's own picker takes this key, so the page never sees it.
    if (isOpen) await this.tab.session.send('Input.dispatchKeyEvent', keyEvent(ESCAPE))
    this.tell(event)
  }
}
