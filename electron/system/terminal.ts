// What the CLI prints. Titles, URLs and names come from pages and agents, so none reaches the terminal as it is.
import { messageOf } from '../../shared/refusal'
import { clip } from '../../shared/words'

/** Control characters but the line feed, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu

/** Bad flags or arguments, as opposed to a failure while running. */
export class UsageError extends Error {
  static readonly exitCode = 2
}

export function plain(text: string): string {
  return text.replace(/\t/g, ' ').replace(UNSAFE, '')
}

export function say(text: string): void {
  process.stdout.write(`${plain(text)}\n`)
}

/** On stderr, so that what a script reads stays clean. */
export function warn(text: string): void {
  process.stderr.write(`${plain(text)}\n`)
}

export function fail(error: unknown): void {
  warn(`tabyard: ${messageOf(error)}`)
  process.exitCode = error instanceof UsageError ? UsageError.exitCode : 1
}

export function sayJson(value: unknown): void {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(UNSAFE, escape)}\n`)
}

export interface ListOptions {
  json?: boolean
}

/** A listing's columns, by heading. */
export type Columns<Row> = Record<string, (row: Row) => string | number | null | undefined>

const CELL_LENGTH = 160

function formatTable<Row>(rows: Row[], columns: Columns<Row>): string {
  const cell = (value: string | number | null | undefined): string => plain(clip(String(value ?? ''), CELL_LENGTH))
  const lines = [
    Object.keys(columns),
    ...rows.map((row) => Object.values(columns).map((read) => cell(read(row)) || '-')),
  ]
  const widths = Object.keys(columns).map((_, column) => Math.max(...lines.map((line) => line[column]?.length ?? 0)))
  const pad = (line: string[]): string => line.map((text, column) => text.padEnd(widths[column] ?? 0)).join('  ')
  return lines.map((line) => pad(line).trimEnd()).join('\n')
}

/** The rows as a table, or as an array with `--json`. `none` is what to say in place of an empty table. */
export function sayList<Row>(rows: Row[], columns: Columns<Row>, { json }: ListOptions, none: string): void {
  if (json) sayJson(rows)
  else say(rows.length === 0 ? none : formatTable(rows, columns))
}
