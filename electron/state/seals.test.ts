import { expect, test } from 'vitest'
import { sealedTabs } from './seals'

const OPENERS = { root: null, popup: 'root', inner: 'popup', sibling: 'root', given: 'popup', apart: null }

function sealedWith(id, values) {
  const rows = Object.entries(OPENERS).map(([key, opener]) => {
    const tab = { id: key, opener, owner: key === 'given' ? 'b' : 'a', controlMode: 'agent', help: null }
    return [key, key === id ? { ...tab, ...values } : tab]
  })
  return [...sealedTabs({ tabs: new Map(rows) })].sort()
}

test("a seal covers a tab's popups and its openers, and no other owner's tab", () => {
  expect(sealedWith('root', {})).toEqual([])
  expect(sealedWith('popup', { controlMode: 'person' })).toEqual(['inner', 'popup', 'root'])
  expect(sealedWith('root', { help: { reason: 'Sign in' } })).toEqual(['inner', 'popup', 'root', 'sibling'])
})
