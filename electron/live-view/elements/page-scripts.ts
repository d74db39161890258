// Page scripts that find and describe elements. Most have a node as `this`.
import type { Box } from '../../../shared/steering'

/** An element with no name and more text than this is a part of the page, and no control. */
export const LABEL_LENGTH = 80

export interface Viewport {
  pageLeft: number
  pageTop: number
  width: number
  height: number
}

export function readViewport(): Viewport {
  const { pageLeft, pageTop, width, height, scale } = visualViewport as VisualViewport
  return { pageLeft, pageTop, width: scale === 1 ? innerWidth : width, height: scale === 1 ? innerHeight : height }
}

/**
 * The control that a click on the node works. Failing that, the outermost short element with its hand cursor.
 * The node may also be a text or a pseudo-element.
 */
export function controlAround(this: Element, labelLength: number): Element | undefined {
  const controls = `a[href], button, input, select, textarea, summary, label, option, [contenteditable=""], [contenteditable=true],
    [role=button], [role=link], [role^=menuitem], [role=option], [role=tab], [role=checkbox], [role=radio], [role=switch], [role=textbox]`
  const parent = (node: Element & { element?: Element }): Element | undefined =>
    node.assignedSlot ?? node.parentElement ?? (node.getRootNode?.() as ShadowRoot | undefined)?.host ?? node.element
  let start = typeof this.matches === 'function' ? this : parent(this)
  for (let element = start; element; element = parent(element))
    if (element.matches(controls))
      return (element.localName === 'label' && (element as HTMLLabelElement).control) || element
  const isLabel = (element: Element): boolean =>
    getComputedStyle(element).cursor === 'pointer' && element.textContent.trim().length <= labelLength
  for (let outer = start && parent(start); outer && isLabel(outer); outer = parent(outer)) start = outer
  return start
}

export function focusedElement(this: Document): Element | null {
  let element = this.activeElement
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement
  return element
}

/** The control that Enter works, from the focused element. In a form's field that is the form's first submit button. */
export function workedByEnter(this: HTMLInputElement): Element {
  const submits = this.localName === 'input' && this.form && !/^(button|submit|reset|image)$/.test(this.type)
  const buttons = submits
    ? [...(this.getRootNode() as Document).querySelectorAll<HTMLButtonElement>('button, input')]
    : []
  return buttons.find(({ form, type }) => form === this.form && /^(submit|image)$/.test(type)) ?? this
}

export function elementFacts(this: HTMLInputElement): { tag: string; text: string; isTextField: boolean } {
  const isTextField =
    this.isContentEditable ||
    this.localName === 'textarea' ||
    (this.localName === 'input' && !/^(button|submit|reset|image|checkbox|radio|file)$/.test(this.type))
  const text = isTextField || this === this.ownerDocument.body ? '' : (this.innerText ?? this.textContent)
  return { tag: this.localName, text: text.trim().slice(0, 300), isTextField }
}

/** A CSS selector that matches only this element in its frame, as Playwright reads it: through shadow trees. */
export function uniqueSelector(this: Element): string {
  const parentOf = (element: Element): Element | null =>
    element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host ?? null
  const within = (root: ParentNode): Element[] =>
    [...root.querySelectorAll('*')].flatMap((each) => (each.shadowRoot ? [each, ...within(each.shadowRoot)] : each))
  const all = within(this.ownerDocument)
  const stepOf = (element: Element): string => {
    const { localName, parentNode } = element
    const [id, testId] = [element.getAttribute('id'), element.getAttribute('data-testid')]
    const names = [id && `#${CSS.escape(id)}`, testId && `[data-testid="${CSS.escape(testId)}"]`]
    const own = names.find((name) => name && all.every((other) => other === element || !other.matches(name)))
    if (own) return own
    const named = (root?: ParentNode | null): Element[] =>
      [...(root?.children ?? [])].filter((each) => each.localName === localName)
    const twins = named(parentNode)
    const step = CSS.escape(localName) + (twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : '')
    // A host's own children and those of its shadow root are both its children here. Only the first have a parent in CSS.
    const host = parentOf(element)
    if (named(host === parentNode ? host?.shadowRoot : host).length === 0) return step
    return `${step}:nth-child(n of ${host === parentNode ? '* > *' : ':not(* > *)'})`
  }
  const steps: string[] = []
  let others = all.filter((other) => other !== this)
  for (let element = this as Element | null; element; element = others.length > 0 ? parentOf(element) : null) {
    const step = stepOf(element)
    steps.unshift(step)
    others = others.filter((other) => other.matches(step)).flatMap((other) => parentOf(other) ?? [])
  }
  return steps.join(' > ')
}

/** Cuts a box, with a margin, out of a JPEG in base64. */
export async function cropJpeg(jpeg: string, box: Box): Promise<string> {
  const whole = await createImageBitmap(new Blob([Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0))]))
  const span = (start: number, length: number, size: number): [from: number, length: number] => {
    const from = Math.max(0, Math.floor(start * size) - 48)
    return [from, Math.min(size, Math.ceil((start + length) * size) + 48) - from]
  }
  const [left, width] = span(box.x, box.width, whole.width)
  const [top, height] = span(box.y, box.height, whole.height)
  const scale = Math.min(1, 800 / Math.max(width, height))
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale))
  canvas.getContext('2d')?.drawImage(whole, left, top, width, height, 0, 0, canvas.width, canvas.height)
  const bytes = new Uint8Array(await (await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.8 })).arrayBuffer())
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))
}
