// A `console.error` is reported twice, in either order: to the host as plain text, and to the agent with previews of its
// objects. The host does not ask for previews itself, because a page can detect that.
import type { Protocol } from 'devtools-protocol'
import { consoleText } from './console-text'

const WAITING_KEPT = 20

/** Takes the error's text with its objects spelt out. */
type Reword = (text: string) => void

/** Pairs the two reports of each error in one tab, by the line and column of its call. */
export class ConsoleErrorPairs {
  readonly #plain: { place: string; reword: Reword }[] = []
  readonly #previewed: { place: string; text: string }[] = []
  #lastAt = 0

  addPlain({ line = 0, column = 0 }: Protocol.Console.ConsoleMessage, reword: Reword): void {
    const place = `${line}:${column}`
    const other = take(this.#previewed, place)
    if (other) reword(other.text)
    else keep(this.#plain, { place, reword })
  }

  addPreviewed({ timestamp, args, stackTrace }: Protocol.Runtime.ConsoleAPICalledEvent): void {
    // Each of the agent's CDP sessions gets the event, and a late one gets old events again.
    if (timestamp <= this.#lastAt) return
    this.#lastAt = timestamp
    const { lineNumber = -1, columnNumber = -1 } = stackTrace?.callFrames[0] ?? {}
    const place = `${lineNumber + 1}:${columnNumber + 1}`
    const other = take(this.#plain, place)
    if (other) other.reword(consoleText(args))
    else keep(this.#previewed, { place, text: consoleText(args) })
  }
}

function take<Report extends { place: string }>(waiting: Report[], place: string): Report | undefined {
  const index = waiting.findIndex((report) => report.place === place)
  return index === -1 ? undefined : waiting.splice(index, 1)[0]
}

function keep<Report>(waiting: Report[], report: Report): void {
  if (waiting.push(report) > WAITING_KEPT) waiting.shift()
}
