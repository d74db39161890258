import { signInEveryWay, test } from './sign-in'

test('the person finishes each kind of sign-in in a session with a window', ({ dashboard, yard, site }) =>
  signInEveryWay({ dashboard, yard, site }, { headless: false }))
