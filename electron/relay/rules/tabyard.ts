// Tabyard's own CDP domain.
import { sessionOf } from '../../../shared/names'
import type { BrowserTab } from '../../browsers/browser-tab'
import { CdpError } from '../../browsers/connection'
import { INVALID_PARAMS, requiredText } from '../command'
import { PERSON_HAS_TAB } from '../gate'
import { namedTarget, type Call, type Rules } from './call'

const SECRETS = { count: 1000, length: 20_000 }

/** The tab that the command names or came on; at the top, with none named, the one that its owner last acted on. */
function subject(call: Call): BrowserTab {
  const { services, virtual, client, session, params } = call
  const tab = session || params.targetId !== undefined ? namedTarget(call).tab : services.currentTab(client.owner)
  if (!tab)
    throw new CdpError(
      `${call.method} needs a tab. Open one, and send the command on its session or with its targetId.`,
    )
  virtual.claim(tab)
  return tab
}

export const tabyardRules: Rules = {
  'Tabyard.requestHelp'(call) {
    const reason = requiredText(call.params, 'reason')
    const tab = subject(call).id
    const withdrawal = new AbortController()
    const stop = call.client.on('closed', () => withdrawal.abort())
    return call.services.help.ask(tab, reason, withdrawal.signal).finally(stop)
  },

  'Tabyard.takeMessages'({ services, client }) {
    const contents = services.inbox.take(client.owner).map(({ content }) => content)
    return {
      // A script learns of a plain Allow from its action going ahead.
      messages: contents.filter((each) => 'text' in each && (each.text || each.approval?.outcome !== 'allowed')),
      notes: contents.flatMap((each) => ('note' in each ? each.note : [])),
    }
  },

  /** `tabyard mcp --secrets` sends its values this way, so that they reach the host in memory alone. */
  'Tabyard.keepOffDisk'({ services, client, params: { values } }) {
    const isValue = (value: unknown): value is string => typeof value === 'string' && value.length <= SECRETS.length
    if (!Array.isArray(values) || values.length > SECRETS.count || !values.every(isValue))
      throw new CdpError(
        `values must be at most ${SECRETS.count} strings of at most ${SECRETS.length} characters`,
        INVALID_PARAMS,
      )
    services.openBrowsers.secrets.give(sessionOf(client.owner), values)
  },

  'Tabyard.handOff'(call) {
    const { services, channel, id, params } = call
    const owner = requiredText(params, 'owner')
    const tab = subject(call)
    if (!call.virtual.isDriving(tab)) throw new CdpError(PERSON_HAS_TAB)
    services.actions.checkAssign(tab.id, owner)
    // Answered first: the handoff ends the session that the command came on.
    channel.reply(id, {})
    services.actions.assign(tab.id, owner)
  },
}
