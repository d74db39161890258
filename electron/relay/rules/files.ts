// Commands that name local files.
import { messageOf } from '../../../shared/refusal'
import { CdpError } from '../../browsers/connection'
import { filesNamedBy } from '../file-check'
import { deny, type Rule } from './call'

/** The rule, once the files that its command names have been checked. */
export function withFileCheck(rule: Rule): Rule {
  return (call) => {
    const { services, client, session, channel, method, params } = call
    const { fileCheck } = services
    const files = filesNamedBy(method, params)
    if (!files || !fileCheck) return rule(call)
    const check = async (): Promise<void> => {
      await fileCheck.checkFiles({ owner: client.owner, isLocal: client.socket.isLocal }, files)
      // An extension can load files too.
      if (files.addresses.length > 0 || method.startsWith('Extensions.'))
        await fileCheck.guard((session?.target.browser ?? client.browser).id)
    }
    return check().then(
      () => (channel.closed ? undefined : rule(call)),
      (error: unknown) => deny(call, new CdpError(messageOf(error))),
    )
  }
}
