/** One thing that waits for the person. The tray, the board, the title and the CLI all count these. */
export interface Wait {
  id: string
  kind: 'help' | 'approval' | 'password' | 'dialog' | 'pairing'
  owner: string | null
  tab: string | null
  /** The reason for help, the action, the site, the dialog's message or the browser's name. Untrusted. */
  text: string
  at: number
  /** When it is refused if nobody has answered. */
  deadline: number | null
}

/** What its owner does, before its text. */
const VERBS: Record<Exclude<Wait['kind'], 'pairing'>, string> = {
  help: 'asks for your help',
  approval: 'asks first',
  password: 'is asked for a password',
  dialog: 'is blocked on a dialog',
}

export const headlineOf = ({ kind }: Wait, ownerName: string): string =>
  kind === 'pairing' ? 'A browser asks to pair' : `${ownerName} ${VERBS[kind]}`

/** A dialog is mostly answered by its agent, and a password is asked only of a person who has the tab. */
export const isWorthNotifying = ({ kind }: Wait): boolean => kind !== 'dialog' && kind !== 'password'
