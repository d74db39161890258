import { EventEmitter } from 'node:events'
import { expect, test, vi } from 'vitest'
import { EMPTY_SNAPSHOT } from '../../shared/empty-snapshot'
import { notifyOfRequests } from './notifications'

vi.mock('./icons', () => ({ iconPath: () => '' }))
vi.mock('electron', async () => {
  const { EventEmitter } = await import('node:events')
  class Notification extends EventEmitter {
    show = () => this.emit('failed', {}, 'Notifications are not allowed for this application')
    close() {}
  }
  return { Notification }
})

test('a request whose notification the system refuses opens the window, once and without the focus', () => {
  const link = new EventEmitter()
  const window = { show: vi.fn() }
  notifyOfRequests(link, window)
  const state = { ...EMPTY_SNAPSHOT, waits: [{ id: 'W', kind: 'help', tab: 'T', owner: 'a', text: 'Sign in' }] }
  link.emit('state', state)
  link.emit('state', state)
  expect(window.show.mock.calls).toEqual([[{ tab: 'T' }, { focus: false }]])
})
