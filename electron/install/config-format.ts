export type Entry = Record<string, unknown>

/** One way that agents list their MCP servers. Edits change the one entry's text, and no other byte. */
export interface ConfigFormat {
  /** The whole file as data. Throws, naming the line, if it cannot be read. */
  parse(text: string): Entry
  /** The name of the table that holds the servers. */
  table: string
  /** Adds or replaces a server, or with no entry removes it. */
  edit(text: string, name: string, entry: Entry | unknown[] | undefined): string
  /** The entry as it looks in such a file. */
  show(name: string, entry: Entry | unknown[]): string
}

export function isEntry(value: unknown): value is Entry {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
