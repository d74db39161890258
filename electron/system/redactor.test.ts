import { expect, test } from 'vitest'
import { Redactor, plainUrl } from './redactor'

test.each([
  ['https://ann:hunter2@example.com/a/b?token=abc#code=def', 'https://example.com/a/b'],
  ['https://example.com/', 'https://example.com'],
  ['https://example.com/reset/9f86d081884c7d659a2feaa0c55ad015/done', 'https://example.com/reset/…/done'],
  ['https://example.com/blog/the-10-best-browsers-of-2026', 'https://example.com/blog/the-10-best-browsers-of-2026'],
  ['https://example.com/cart;jsessionid=1234', 'https://example.com/cart'],
  ['data:text/html,secret', 'a data: address'],
  ['javascript:alert("secret")', 'a javascript: address'],
  ['about:blank#secret', 'about:blank'],
  ['secret', 'an address'],
])('%s is written as %s', (url, plain) => expect(plainUrl(url)).toBe(plain))

test('masks what was typed, key by key or at once, wherever a page repeats it', () => {
  const redactor = new Redactor()
  for (const key of 'hunter2') redactor.typed(key)
  redactor.leftField()
  for (const key of 'abcd') redactor.typed(key)
  redactor.typed('red shoes')
  expect(redactor.text('Wrong: hunter2, abcd\nat https://example.com/x?key=1')).toBe(
    'Wrong: …, … at https://example.com/x',
  )
  expect(redactor.url('https://example.com/search/red%20shoes')).toBe('https://example.com/search/…')
})
