import { afterEach, beforeEach, expect, test } from 'vitest'
import { createRig, settle } from '../relay/testing/rig'
import { intercept } from './interceptor'

let rig, chrome, session
beforeEach(async () => {
  rig = createRig()
  const added = await rig.addBrowser()
  ;[chrome, session] = [added.chrome, added.browser.root]
})
afterEach(() => rig.close())

const sent = () => chrome.received.filter(({ method }) => method.startsWith('Fetch.'))
async function pause(url, resourceType = 'Document') {
  chrome.emit(chrome.root, 'Fetch.requestPaused', { requestId: url, resourceType, request: { url } })
  await settle()
  return sent().at(-1).method
}

test('checks are asked in the order of their stages, each about its own requests, until one has a verdict', async () => {
  const asked = []
  const check = (stage, verdict, filter) =>
    intercept(session, { stage, ...filter, decide: () => (asked.push(stage), verdict) })
  check('restore', { fulfill: { responseCode: 200 } }, { resourceTypes: ['Document'] })
  check('site-rules', undefined)
  await check('home', { fail: 'AccessDenied' }, { urlPrefixes: ['file:'] }).ready
  expect(sent().at(-1).params.patterns).toEqual([
    { urlPattern: '*', resourceType: 'Document' },
    { urlPattern: '*' },
    { urlPattern: 'file:*' },
  ])
  expect([await pause('file:///a'), asked.splice(0)]).toEqual(['Fetch.failRequest', ['home']])
  expect([await pause('http://a/'), asked.splice(0)]).toEqual(['Fetch.fulfillRequest', ['site-rules', 'restore']])
  expect([await pause('http://a/', 'XHR'), asked.splice(0)]).toEqual(['Fetch.continueRequest', ['site-rules']])
})

test('a check that throws fails the request', async () => {
  intercept(session, { stage: 'home', decide: () => Promise.reject(new Error('broken')) })
  expect(await pause('http://a/')).toBe('Fetch.failRequest')
})

test('Fetch is disabled only after the last check has stopped and the last request has its verdict', async () => {
  let decide
  const slow = intercept(session, { stage: 'ask-first', decide: () => new Promise((resolve) => (decide = resolve)) })
  await intercept(session, { stage: 'restore' }).stop()
  await pause('http://a/')
  await slow.stop()
  decide({ fail: 'Aborted' })
  await settle()
  expect(sent().map(({ method }) => method.slice(6))).toEqual([...Array(4).fill('enable'), 'failRequest', 'disable'])
})
