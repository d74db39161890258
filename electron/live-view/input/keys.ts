// Turns the person's key presses into CDP's.
import type { Protocol } from 'devtools-protocol'
import type { CheckedInput } from '../../../shared/watch'

const [ALT, CONTROL, META, SHIFT] = [1, 2, 4, 8]

/** Windows key codes, which pages and Chrome's editor go by. They are not character codes: 46 is Delete, not ".". */
const NAMED_KEYS: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
}

/** Runs of consecutive key codes on a US keyboard, by their first code. */
const CHARACTER_KEYS: [first: number, characters: string][] = [
  [32, ' '],
  [48, '0123456789'],
  [48, ')!@#$%^&*('],
  [65, 'abcdefghijklmnopqrstuvwxyz'],
  [186, ';=,-./`'],
  [186, ':+<_>?~'],
  [219, "[\\]'"],
  [219, '{|}"'],
]

/** macOS gives Command shortcuts to the menu bar, which CDP's keys never reach, so each needs its editor command. */
const COMMANDS: Record<string, string> = {
  a: 'selectAll',
  c: 'copy',
  x: 'cut',
  z: 'undo',
  'shift+z': 'redo',
  Backspace: 'deleteToBeginningOfLine',
  ArrowLeft: 'moveToLeftEndOfLine',
  ArrowRight: 'moveToRightEndOfLine',
  ArrowUp: 'moveToBeginningOfDocument',
  ArrowDown: 'moveToEndOfDocument',
  'shift+ArrowLeft': 'moveToLeftEndOfLineAndModifySelection',
  'shift+ArrowRight': 'moveToRightEndOfLineAndModifySelection',
  'shift+ArrowUp': 'moveToBeginningOfDocumentAndModifySelection',
  'shift+ArrowDown': 'moveToEndOfDocumentAndModifySelection',
}

function keyCodeOf(key: string): number {
  if (Object.hasOwn(NAMED_KEYS, key)) return NAMED_KEYS[key] as number
  if (/^F\d\d?$/.test(key)) return 111 + Number(key.slice(1))
  if (key.length !== 1) return 0
  for (const [first, characters] of CHARACTER_KEYS) {
    const index = characters.indexOf(key.toLowerCase())
    if (index !== -1) return first + index
  }
  return 0
}

export function keyEvent(press: CheckedInput<'key'>): Protocol.Input.DispatchKeyEventRequest {
  const { action, key, code, keyCode, repeat, modifiers } = press
  const isKeypad = code.startsWith('Numpad')
  const location = /^(Shift|Control|Alt|Meta)(Left|Right)$/.test(code) ? (code.endsWith('Left') ? 1 : 2) : undefined
  const event = { key, code, modifiers, isKeypad, location, windowsVirtualKeyCode: keyCode || keyCodeOf(key) }
  if (action === 'up') return { type: 'keyUp', ...event }

  const isCharacter = [...key].length === 1
  const text = modifiers & (ALT | CONTROL | META) ? undefined : key === 'Enter' ? '\r' : isCharacter ? key : undefined
  const shortcut = `${modifiers & SHIFT ? 'shift+' : ''}${isCharacter ? key.toLowerCase() : key}`
  const isCommand = (modifiers & ~SHIFT) === META && Object.hasOwn(COMMANDS, shortcut)
  const commands = isCommand ? [COMMANDS[shortcut] as string] : undefined
  return { type: text ? 'keyDown' : 'rawKeyDown', ...event, text, unmodifiedText: text, autoRepeat: repeat, commands }
}
