import { expect, test } from 'vitest'
import { errorOf, targetOf } from './call-words'
import { textResult } from './protocol'

test.each([
  [{ element: 'Pay button', target: 'e12' }, 'Pay button'],
  [{ target: '#pass', text: 'hunter2' }, '#pass'],
  [{ element: 'the field for hunter2', text: 'hunter2' }, 'the field for …'],
  [
    {
      fields: [
        { name: 'User', value: 'ann' },
        { name: 'Password', value: 'hunter2' },
      ],
    },
    'User, Password',
  ],
  [{ function: '() => login("hunter2")' }, undefined],
  [{ key: 'h' }, undefined],
])('the target of %j is %j', (input, target) => expect(targetOf(input)).toBe(target))

test('an error gives its cause, and nothing that was to be typed', () => {
  const log = 'Call log:\n - fill("hunter2")\n - element is not visible\n - element is not enabled'
  const timedOut = textResult(`TimeoutError: locator.fill: Timeout 5000ms exceeded.\n${log}`, true)
  expect(errorOf(timedOut, { text: 'hunter2' })).toBe('Timeout 5000ms exceeded (element is not enabled)')
  const refused = textResult('Error: Malformed value "hunter2"', true)
  expect(errorOf(refused, { fields: [{ target: 'e1', value: 'hunter2' }] })).toBe('Malformed value "…"')
})
