// Commands that would fetch what a seal keeps from its owner, or that answer a request of which it saw only a part.
import { CdpError } from '../../browsers/connection'
import { ignore } from '../../system/deadline'
import { HIDDEN } from '../../system/hider'
import type { Channel } from '../channel'
import { deny, each, forward, type Call, type Rule, type Rules } from './call'
import { perTab } from './system'

const SEALED_REQUEST = new CdpError('This request passed while a person had the tab, so its content is hidden.')
const SEALED_TAB = new CdpError('A person is using this tab, so its content is hidden. Try again when they are done.')

/** An error in place of a body would end a script that reads every response. */
const unlessSealed =
  (result: object | undefined, otherwise: Rule): Rule =>
  (call) =>
    call.virtual.filter.isSealedRequest(call.params.requestId)
      ? (result ?? deny(call, SEALED_REQUEST))
      : otherwise(call)

const settle: Rule = (call) => perTab({ ...call, params: call.virtual.filter.restore(call.params) })

const isOn = ({ virtual, channel }: Call): boolean => virtual.filter.sealsOf(channel).some((seal) => seal.isOn)

/** A picture would show a code or a card's number, until the end of the seal has masked those. */
export const unlessSecretShows: Rule = (call) => {
  const seal = call.virtual.filter.sealsOf(call.channel).find(({ showsSecret }) => showsSecret)
  if (!seal) return forward(call)
  return seal.isOn ? deny(call, SEALED_TAB) : seal.masking?.then(() => unlessSecretShows(call))
}

/** Chrome's own recording cannot leave time out, so a seal ends it. */
const startRecording: Rule = (call) => {
  const { services, session } = call
  if (isOn(call)) deny(call, SEALED_TAB)
  const stopFollowing = services.openBrowsers.seals.on('began', ({ tab }) => {
    if (tab === session?.tab) session.native.send('Page.stopScreenRecording').catch(ignore)
  })
  call.channel.on('closed', stopFollowing)
  return forward(call)
}

/** The end of what each CDP session has typed key by key, while its owner has secrets. */
const typedBySession = new WeakMap<Channel, string>()
const TYPED_KEPT = 500

/** Draws a field as dots once an agent has typed a secret in it, or the timeline's pictures would show that. */
const type: Rule = (call) => {
  const { services, client, channel, session, params } = call
  const { secrets, seals } = services.openBrowsers
  if (secrets.isEmpty || !session?.tab || typeof params.text !== 'string') return forward(call)
  const typed = (typedBySession.get(channel) ?? '') + params.text
  const hasSecret = [params.text, typed].some((text) => text.length > 2 && secrets.hide(text, client) !== text)
  typedBySession.set(channel, hasSecret ? '' : typed.slice(-TYPED_KEPT))
  if (hasSecret) seals.maskFocusedField(session.tab)
  return forward(call)
}

export const sealRules: Rules = {
  'Network.getResponseBody': unlessSealed({ body: HIDDEN, base64Encoded: false }, forward),
  'Network.getRequestPostData': unlessSealed({ postData: HIDDEN, base64Encoded: false }, forward),
  ...each('Network', 'searchInResponseBody streamResourceContent replayXHR', unlessSealed(undefined, forward)),
  'Audits.getEncodedResponse': unlessSealed(undefined, forward),
  ...each('Fetch', 'getResponseBody takeResponseBodyAsStream', unlessSealed(undefined, perTab)),
  ...each('Fetch', 'failRequest fulfillRequest continueRequest continueResponse', settle),
  ...each('Page', 'getResourceContent searchInResource', (call) =>
    isOn(call) ? deny(call, SEALED_TAB) : forward(call),
  ),
  'Page.printToPDF': unlessSecretShows,
  ...each('Input', 'insertText dispatchKeyEvent', type),
  'Page.startScreenRecording': startRecording,
}
