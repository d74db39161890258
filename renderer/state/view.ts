// What the person is looking at.
import { create } from 'zustand'
import type { Destination, PageName } from '../../shared/desktop'
import { NO_FILTER, type Filter } from '../model/groups'

export interface View {
  page: PageName
  /** The owner that the timeline or the site rules were opened for. */
  subject: string | null
  /** The tab in the large live view. */
  viewing: string | null
  /** The cursor of the step that the replay shows, since the oldest steps drop off the front of a long run. */
  step: string | null
  dragging: string | null
  filter: Filter
  /** False while the window is hidden, when nothing may stream or poll. */
  shown: boolean
}

export const useView = create<View>(() => ({
  page: 'tabs',
  subject: null,
  viewing: null,
  step: null,
  dragging: null,
  filter: NO_FILTER,
  shown: !document.hidden,
}))

export function openPage(page: PageName, subject: string | null = null, step: string | null = null): void {
  useView.setState({ page, subject, step, viewing: null, filter: NO_FILTER })
}

export const viewTab = (viewing: string | null): void => useView.setState({ viewing })

export function setFilter(change: Partial<Filter>): void {
  useView.setState(({ filter }) => ({ page: 'tabs', viewing: null, step: null, filter: { ...filter, ...change } }))
}

export function goTo(to: Destination): void {
  if ('tab' in to) viewTab(to.tab)
  else if ('owner' in to) setFilter({ ...NO_FILTER, owner: to.owner })
  else openPage(to.page)
}
