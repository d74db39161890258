import { createInterface, type Interface } from 'node:readline'

/** Yes-or-no questions, answered at a terminal or by lines on a pipe. The end of the input is a no. */
export class Questions {
  #input: { reader: Interface; lines: AsyncIterator<string> } | undefined

  constructor(private readonly agreesToAll: boolean) {}

  /** With `isYesByDefault`, an empty line is a yes. */
  async ask(question: string, { isYesByDefault = false } = {}): Promise<boolean> {
    if (this.agreesToAll) return true
    if (!this.#input) {
      const reader = createInterface({ input: process.stdin, terminal: false })
      this.#input = { reader, lines: reader[Symbol.asyncIterator]() }
    }
    process.stdout.write(`${question} ${isYesByDefault ? '[Y/n]' : '[y/N]'} `)
    const { value = '', done } = await this.#input.lines.next()
    if (done || !process.stdin.isTTY) process.stdout.write(`${value}\n`)
    return (isYesByDefault && !done && value.trim() === '') || /^\s*y(es)?\s*$/i.test(value)
  }

  close(): void {
    this.#input?.reader.close()
  }
}
