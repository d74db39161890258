import { expect, test } from 'vitest'
import { emptyState } from '../state/transition'
import { Search } from './search'
import { summarize } from './summary'
import { summaryMarkdown } from './summary-words'

const entriesOf = (...rows) =>
  rows.map(([kind, text, more], index) => ({ at: 1 + (index >> 1), kind, text, tab: 't', owner: 'k', ...more }))
const linesOf = (entries) => summarize(emptyState, entries, String)[0].lines
const brief = (entries) => linesOf(entries).map(({ kind, text, count }) => [kind, text, count])

test('failures are grouped by cause, and a refusal is not also a failure', () => {
  const failed = (text) => ['request-failed', `Request failed ${text}`]
  const entries = entriesOf(
    failed('(404): GET http://a.test:3000/items/1'),
    failed('(404): GET http://a.test:3000/items/2'),
    failed('(500): GET http://a.test:3000/items/2'),
    failed('(404): GET http://a.test:4000/items/2'),
    ...['x', 'y', 'z'].map((path) => failed(`(net::ERR_CONNECTION_REFUSED): GET http://api.test/${path}`)),
    ['blocked', 'A site rule blocked http://bank.test/'],
    ['request-failed', 'Could not load http://bank.test/'],
  )
  expect(brief(entries).map(([kind, , count]) => `${kind} ${count}`)).toEqual([
    'request 3',
    'request 2',
    'request 1',
    'request 1',
    'refused 1',
  ])
})

test('only a question with no answer is listed', () => {
  const entries = entriesOf(
    ['help', 'Asked for help: one'],
    ['help', 'The person helped'],
    ['help', 'Asked for help: two'],
    ['help', 'The person helped', { tab: 'other' }],
    ['denied', 'Not answered in time: Click "Pay"'],
  )
  expect(brief(entries)).toEqual([
    ['unanswered', 'Asked for help: two', 1],
    ['unanswered', 'Not answered in time: Click "Pay"', 1],
  ])
})

test("a tab's last page has its own picture, and a step that the replay knows", () => {
  const entries = entriesOf(
    ['navigated', 'Went to http://a.test/old', { picture: { id: 'old' } }],
    ['navigated', 'Went to http://a.test/new', { title: 'a.test' }],
    ['clicked', 'Clicked', { title: 'New', picture: { id: 'new' } }],
    ['clicked', 'Clicked', { owner: 'other', tab: 'o' }],
    ['navigated', 'Went to about:blank', { tab: 'b' }],
  )
  const replay = new Search({ owner: 'k', limit: 100 })
  replay.feed(entries)
  expect(linesOf(entries)).toMatchObject([
    { text: 'New', url: 'http://a.test/new', picture: { id: 'new' }, step: replay.rows[2].cursor },
  ])
})

test("a page's words stay text in Markdown, and a flood of causes is counted", () => {
  const errors = [...'abcdefgh'].map((word) => [
    'console-error',
    `Console error: ${word}\`\n![x](http://evil.test) @team`,
  ])
  const markdown = summaryMarkdown(summarize(emptyState, entriesOf(...errors), String)[0], () => undefined)
  expect(markdown.replace(/`[^`\n]*`/g, '')).not.toMatch(/evil|@team|`/)
  expect(markdown).toContain('- and 2 more')
})
