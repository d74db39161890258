import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Hider } from './hider'

test('a password is hidden however it is spelt', () => {
  const inJson = (text) => JSON.stringify(text).slice(1, -1)
  const spellings = [
    (text) => text,
    inJson,
    (text) => inJson(inJson(text)),
    encodeURIComponent,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => new URLSearchParams({ '': text }).toString().slice(1),
    (text) => text.replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`),
    (text) => text.replace(/\s+/g, ' '),
  ]
  const unit = fc.constantFrom(...'aZ9 "\'\\/%&<>+.$([é密🔑')
  const property = fc.property(fc.string({ unit, minLength: 4 }), (middle) => {
    const secret = `p${middle}w`
    const hider = new Hider([secret])
    for (const spell of spellings) expect(hider.text(`before=${spell(secret)};after`)).toBe('before=<hidden>;after')
    expect(atob(hider.base64(Buffer.from(`x=${secret}`).toString('base64')))).toBe('x=<hidden>')
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test.each([
  ['123456', 'code=123456&next', 'code=<hidden>&next'],
  ['123456', 'a%3D123456 or 123 456', 'a%3D<hidden> or <hidden>'],
  ['123456', '91234567 and 1.123456 and 123456.7'],
  ['4242 4242 4242 4242', '{"card":"4242424242424242"}', '{"card":"<hidden>"}'],
  ['127', 'http://127.0.0.1/ [ref=e127] cvc: 127', 'http://127.0.0.1/ [ref=e127] cvc: <hidden>'],
  ['3000', 'http://localhost:3000/?pin=3000', 'http://localhost:3000/?pin=<hidden>'],
  ['staging', 'https://ann:staging@staging.test/', 'https://ann:<hidden>@staging.test/'],
  ['123', '123 Main St, cvc 123', '123 Main St, cvc <hidden>'],
  ['7', '- textbox "Digit" [ref=e7]: "7"\n- cell "7"', '- textbox "Digit" [ref=e7]: "<hidden>"\n- cell "7"'],
  ['7', '7', '<hidden>'],
  ['hidden', 'a <hidden> one'],
  ['pass-phrase', 'pass… pas… pass-p …ase …rase', '<hidden>… pas… pass-p …ase …<hidden>'],
  ['pass@phrase', 'p=pass%4…', 'p=<hidden>%4…'],
  ['4242 4242 4242 4343', '42424242… …42 4343', '<hidden>… …<hidden>'],
])('the secret %s in %j', (secret, text, expected = text) => {
  expect(new Hider([secret], ['123 Main St']).text(text)).toBe(expected)
})

test('no cut of a password shows more than three of its characters', () => {
  const unit = fc.constantFrom(...'aZ9"%&.é')
  const property = fc.property(fc.string({ unit, minLength: 6, maxLength: 200 }), fc.nat(), (secret, number) => {
    const length = 4 + (number % (secret.length - 4))
    const hider = new Hider([`p${secret}w`])
    expect(hider.text(`= p${secret.slice(0, length)}…${secret.slice(-length)}w =`)).toBe('= <hidden>…<hidden> =')
  })
  fc.assert(property, { seed: 1, numRuns: 200 })
})

test('a long key is hidden whole, and a short code leaves bytes that are no text alone', () => {
  const key = Array.from({ length: 500 }, (_, line) => `k+${line}/Zx`).join('\n')
  expect(new Hider([key]).text(key)).toMatch(/^(<hidden>)+$/)
  const picture = Buffer.from('\xff\xd8 123 \xff', 'latin1').toString('base64')
  expect(new Hider(['123']).base64(picture)).toBe(picture)
})
