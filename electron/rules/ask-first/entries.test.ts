import { expect, test } from 'vitest'
import { entriesThatAsk, exemption } from './entries'

const state = { sessions: new Map() }
const asks = (rules, owner, subject, site = 'shop.test') =>
  entriesThatAsk(
    { '*': { askBeforeClick: ['delete'] }, ...rules },
    state,
    { owner, site, subject, list: 'askBeforeClick' },
    () => true,
  ).length > 0

test.each(['chat', 'chat~a'])('"always" for %s covers that name, on that site, for that owner alone', (allowed) => {
  const rules = { [allowed]: { alwaysAllow: [exemption('shop.test', 'Delete draft')] } }
  expect(['chat', 'chat~a', 'chat~b', 'other'].filter((owner) => !asks(rules, owner, 'Delete draft'))).toEqual([
    allowed,
  ])
  expect([asks(rules, allowed, 'Delete account'), asks(rules, allowed, 'Delete draft', 'bank.test')]).toEqual([
    true,
    true,
  ])
})

test('a control that is named as an entry frees no other, and a line without quotes frees its whole entry', () => {
  expect(asks({ chat: { alwaysAllow: [exemption('shop.test', 'Delete')] } }, 'chat', 'Delete account')).toBe(true)
  expect(asks({ chat: { alwaysAllow: ['shop.test delete'] } }, 'chat~a', 'Delete account')).toBe(false)
})
