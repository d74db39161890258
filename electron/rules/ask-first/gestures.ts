// The input commands that can work a control.
import type { Params } from '../../browsers/message'
import type { Point } from '../../live-view/elements/element-finder'

export type Press = Point | 'Enter' | 'Space'

/** A `tap` has no release of its own. A `character` may follow a key's press, or stand alone. */
export type Gesture = { phase: 'press' | 'tap' | 'character'; press: Press } | { phase: 'release' }

function at(phase: 'press' | 'tap', point: unknown): Gesture | undefined {
  const { x, y } = (point ?? {}) as Params
  // Chrome refuses a command with no place.
  return typeof x === 'number' && typeof y === 'number' ? { phase, press: { x, y } } : undefined
}

function ofMouse(params: Params): Gesture | undefined {
  if (params.button === 'right') return undefined
  if (params.type === 'mouseReleased') return { phase: 'release' }
  return params.type === 'mousePressed' ? at('press', params) : undefined
}

function ofTouch({ type, touchPoints }: Params): Gesture | undefined {
  if (type === 'touchEnd' || type === 'touchCancel') return { phase: 'release' }
  return type === 'touchStart' && Array.isArray(touchPoints) ? at('press', touchPoints[0]) : undefined
}

function ofKey({ type, key, text, windowsVirtualKeyCode: code }: Params): Gesture | undefined {
  const isEnter = key === 'Enter' || code === 13 || text === '\r' || text === '\n'
  if (!isEnter && key !== ' ' && code !== 32 && text !== ' ') return undefined
  if (type === 'keyUp') return { phase: 'release' }
  return { phase: type === 'char' ? 'character' : 'press', press: isEnter ? 'Enter' : 'Space' }
}

const READERS_BY_METHOD = new Map([
  ['Input.dispatchMouseEvent', ofMouse],
  ['Input.emulateTouchFromMouseEvent', ofMouse],
  ['Input.dispatchTouchEvent', ofTouch],
  ['Input.dispatchKeyEvent', ofKey],
  ['Input.synthesizeTapGesture', (params: Params) => at('tap', params)],
])

export function gestureOf({ method, params }: { method: string; params: Params }): Gesture | undefined {
  return READERS_BY_METHOD.get(method)?.(params)
}
