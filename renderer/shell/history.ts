// Keeps the window's address and the view in step, so that a reload, Back and Forward work.
import { followHost } from '../host/host-state'
import { hashOf, viewAddressOf } from '../model/address'
import { NO_FILTER } from '../model/groups'
import { closeOverlay } from '../state/overlay'
import { useView, type View } from '../state/view'

const addressOf = ({ page, subject, filter, viewing, step }: View): string =>
  hashOf({ page, viewing, step, owner: page === 'tabs' ? filter.owner : subject })

/** Goes where the address says. Returns its one-time code instead, if it is a link from `tabyard open`. */
function readAddress(): string | null {
  const code = new URLSearchParams(location.hash.slice(1)).get('code')
  if (code) {
    history.replaceState(null, '', addressOf(useView.getState()))
    return code
  }
  const { page, owner, viewing, step } = viewAddressOf(location.hash)
  history.replaceState(null, '', hashOf({ page, owner, viewing, step }))
  closeOverlay()
  useView.setState((view) =>
    page === 'tabs'
      ? { page, viewing, step, subject: null, filter: { ...view.filter, owner } }
      : { page, viewing, step, subject: owner, filter: NO_FILTER },
  )
  return null
}

/** Also connects to the host, since that may need the code in the address. */
export function followAddress(): void {
  void followHost(readAddress())
  window.addEventListener('popstate', () => {
    const code = readAddress()
    if (code) void followHost(code)
  })
  useView.subscribe((view, before) => {
    if (addressOf(view) === location.hash) return
    // Back leaves a replay, rather than going through its steps.
    const isOnlyStep = addressOf({ ...view, step: null }) === addressOf({ ...before, step: null })
    history[isOnlyStep ? 'replaceState' : 'pushState'](null, '', addressOf(view))
  })
}
