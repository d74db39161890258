// The element that the person has pointed at in the live view, until their message is sent.
import { create } from 'zustand'
import type { Pointed } from '../../shared/steering'
import { useHost } from '../host/host-state'
import { toast } from './toasts'

/** `pointed` is null while the person is still choosing. */
export const usePointing = create<{ tab: string | null; pointed: Pointed | null }>(() => ({ tab: null, pointed: null }))

export const startPointing = (tab: string): void => usePointing.setState({ tab, pointed: null })
export const stopPointing = (): void => usePointing.setState({ tab: null, pointed: null })

export function pointedIn(tab: string): Pointed | undefined {
  const pointing = usePointing.getState()
  return (pointing.tab === tab && pointing.pointed) || undefined
}

// An element of a page that has gone would lead the agent astray.
useHost.subscribe((now, before) => {
  const { tab, pointed } = usePointing.getState()
  if (!pointed) return
  const [is, was] = [now, before].map(({ tabs }) => tabs.find(({ id }) => id === tab))
  if (is?.loads === was?.loads && is?.url === was?.url) return
  stopPointing()
  if (is) toast({ text: 'The page has changed, so the element was dropped. Point at it again.' })
})
