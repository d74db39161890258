import { signInEveryWay, test } from './sign-in'

test('the person finishes each kind of sign-in in a headless session', ({ dashboard, yard, site }) =>
  signInEveryWay({ dashboard, yard, site }, { headless: true }))
