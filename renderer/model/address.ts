// The dashboard's own addresses, such as `#/timeline?owner=ann&tab=5D2B…`.
import { PAGE_NAMES, type PageName } from '../../shared/desktop'

export interface ViewAddress {
  page: PageName
  /** The owner that the page is narrowed to. */
  owner: string | null
  /** The tab in the live view. */
  viewing: string | null
  /** The cursor of the step that the replay shows. */
  step: string | null
}

export function hashOf({ page, owner, viewing, step }: ViewAddress): string {
  const query = new URLSearchParams({
    ...(owner !== null && { owner }),
    ...(viewing !== null && { tab: viewing }),
    ...(step !== null && { step }),
  })
  return `#/${page}${query.size > 0 ? `?${query}` : ''}`
}

/** Any other fragment leads to the board. */
export function viewAddressOf(hash: string): ViewAddress {
  const [path, search] = hash.split('?')
  const query = new URLSearchParams(search)
  const page = PAGE_NAMES.find((name) => path === `#/${name}`) ?? 'tabs'
  return { page, owner: query.get('owner'), viewing: query.get('tab'), step: query.get('step') }
}
