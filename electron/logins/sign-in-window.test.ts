import { expect, test } from 'vitest'
import { howToFinish } from './sign-in-window'

test('the person is told to end the sign-in in the way that keeps session cookies on their system', () => {
  expect(['linux', 'darwin', 'win32'].map((platform) => howToFinish(platform))).toEqual([
    'close the window',
    expect.stringContaining('Cmd-Q'),
    expect.stringContaining('choose Exit'),
  ])
})
