import type { HostAllowance } from '../../shared/site-rules'
import { post } from '../host/api'
import { confirm } from '../state/overlay'
import { toast } from '../state/toasts'
import { attempt } from './action'

/** Asks first where the rule that refused the host binds other agents, or covers other hosts. */
export function allowHost(owner: string | null, host: string): void {
  const ask = (dryRun: boolean): Promise<HostAllowance> => post('/api/site-rules/allow', { owner, host, dryRun })
  const allow = async (): Promise<void> => {
    const { changes } = await ask(false)
    toast({ text: changes.join(' ') || `${host} is allowed already.` })
  }
  attempt(ask(true), ({ changes, isWider }) => {
    if (!isWider) return attempt(allow())
    const consequence = `This reaches further than one host for one agent. ${changes.join(' ')}`
    confirm({ title: `Allow ${host}?`, consequence, verb: 'Change the rules', run: allow })
  })
}
