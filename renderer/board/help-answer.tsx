import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TabView } from '../../shared/api'
import { answerHelp } from '../actions/answer-actions'
import { Button } from '../controls/button'

interface HelpAnswerProps {
  tab: TabView
  /** The request's id. */
  id: string
  onAnswer?(): void
}

/** The buttons that answer one request for help, with the agent's note. */
export function HelpAnswer({ tab, id, onAnswer }: HelpAnswerProps): ReactNode {
  return (
    <span className="row">
      <Button onClick={() => answerHelp(tab, id, 'declined', onAnswer)}>Decline</Button>
      <Button
        icon={Check}
        look={tab.controlMode === 'person' ? 'primary' : 'plain'}
        onClick={() => answerHelp(tab, id, 'done', onAnswer)}
      >
        Done
      </Button>
    </span>
  )
}
