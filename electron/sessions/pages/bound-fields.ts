// Finds the fields whose value React, Vue or Svelte keeps. Their marks on an element show only in the page's own world.

/** The event by which the isolated world asks. It is cancelled if its target is such a field. */
export const IS_BOUND = 'tabyard-is-bound'

/** Answers that event for `ms`, in the page and its same-origin frames. */
export function answerIsBound(eventName: string, ms: number): void {
  const isBound = (field: EventTarget): boolean =>
    Reflect.ownKeys(field).some((key) =>
      String(key).startsWith('__reactProps$')
        ? Boolean((Reflect.get(field, key) as { onChange?: unknown }).onChange)
        : /^Symbol\((_assign|_vei|form reset)\)$|^__on_r$/.test(String(key)),
    )
  const answer = (event: Event): void => {
    if (event.composedPath().slice(0, 1).some(isBound)) event.preventDefault()
  }
  const listenIn = (page: Document): void => {
    page.addEventListener(eventName, answer, { capture: true, signal: AbortSignal.timeout(ms) })
    for (const { contentDocument } of page.querySelectorAll('iframe')) if (contentDocument) listenIn(contentDocument)
  }
  listenIn(document)
}
