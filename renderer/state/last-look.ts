// What happened while the person was away. They count as looking while they move the mouse or type in this window.
import { create } from 'zustand'
import type { Summary } from '../../shared/summary'
import { post, request } from '../host/api'
import { useHost } from '../host/host-state'
import { useView } from './view'

/** A shorter absence is a glance elsewhere. */
const AWAY_MS = 120_000
const CHECK_MS = 15_000

/** Null while there is nothing to say. */
export const useSummary = create<{ summary: Summary | null }>(() => ({ summary: null }))

const markSeen = (at?: number): Promise<unknown> => post('/api/summary/seen', { at }).catch(() => {})

/** A reply to a request from before a dismissal would bring the summary back. */
let dismissals = 0

export function dismissSummary(): void {
  dismissals++
  void markSeen(useSummary.getState().summary?.until)
  useSummary.setState({ summary: null })
}

async function check(isLooking: boolean): Promise<void> {
  if (useHost.getState().link !== 'connected' || !useView.getState().shown) return
  const before = dismissals
  const summary = await request<Summary>('GET', '/api/summary').catch(() => null)
  if (!summary || before !== dismissals) return
  const isNews = summary.owners.length > 0 && summary.until - summary.since > AWAY_MS
  useSummary.setState({ summary: isNews ? summary : null })
  if (!isNews && isLooking) await markSeen(summary.until)
}

export function followLooking(): void {
  let hadInput = false
  for (const type of ['pointermove', 'keydown', 'wheel'])
    window.addEventListener(type, () => (hadInput = true), { capture: true, passive: true })
  setInterval(() => {
    void check(hadInput)
    hadInput = false
  }, CHECK_MS)
  let wasConnected = false
  useHost.subscribe(({ link }, before) => {
    if (link !== 'connected' || before.link === 'connected') return
    void check(!wasConnected)
    wasConnected = true
  })
  useView.subscribe(({ shown }, before) => shown && !before.shown && void check(true))
}
