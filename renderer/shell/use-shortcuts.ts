import { useEffectEvent, useLayoutEffect } from 'react'

/** Runs these for single keys pressed anywhere but in a dialog, a menu or, unless `inFields`, a field. */
export function useShortcuts(shortcuts: Record<string, () => void>, { inFields = false } = {}): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return
    const taken = `[role=dialog], [role=menu]${inFields ? '' : ', input, textarea, select'}`
    const run = shortcuts[event.key === 'Backspace' ? 'Delete' : event.key]
    if (!run || (event.target as Element).closest(taken)) return
    event.preventDefault()
    run()
  })
  // Before the paint, so that a key works as soon as the person can see what it is for.
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event)
    window.addEventListener('keydown', listener)
    return () => window.removeEventListener('keydown', listener)
  }, [])
}
