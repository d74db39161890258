import { expect, test } from 'vitest'
import { formatBytes, formatSpan } from '../../shared/amounts'
import { folderName } from '../../shared/words'
import { formatAgo, formatLength, monogram, shortUrl } from './format'

test('sizes and times round into their next unit', () => {
  expect([0, 999, 1500, 999_999, 9_960_000, 12e9].map(formatBytes)).toEqual([
    '0 B',
    '999 B',
    '1.5 kB',
    '1.0 MB',
    '10 MB',
    '12 GB',
  ])
  expect([59_999, 60_000, 3_600_000, 30 * 86_400_000].map(formatSpan)).toEqual(['59 s', '1 min', '1 h', '30 days'])
  expect([formatAgo(2000, 1000), formatAgo(0, 7000), formatLength(59_600)]).toEqual(['now', '7 s ago', '1:00'])
})

test('a short address hides a password but never its real host', () => {
  expect(shortUrl('https://www.example.com/')).toBe('example.com')
  expect(shortUrl('https://bank.example:secret@other.example/a@b')).toBe('other.example/a@b')
  expect(shortUrl(`https://user:${'x'.repeat(400)}@example.com/`)).toBe('example.com')
  expect(shortUrl('about:blank')).toBe('about:blank')
})

test('monograms tell numbered agents apart', () => {
  expect(['client-1', 'client-12', 'checkout', 'fix vat', 'a', '日本語', '--'].map(monogram)).toEqual([
    'C1',
    'C2',
    'Ch',
    'FV',
    'A',
    '日本',
    '?',
  ])
})

test("a project's folder is named on any system", () => {
  expect(['/src/shop/', 'C:\\src\\shop', '/'].map(folderName)).toEqual(['shop', 'shop', '/'])
})
