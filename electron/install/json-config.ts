import { parseJsonc, withProperty } from '../system/jsonc'
import { isEntry, type ConfigFormat } from './config-format'

export function jsonConfig(table: string): ConfigFormat {
  return {
    table,
    parse(text) {
      const { data = {}, fault } = parseJsonc(text)
      if (fault) throw new Error(fault)
      if (!isEntry(data)) throw new Error('it is not a JSON object')
      return data
    },
    edit: (text, name, entry) => withProperty(text, [table, name], entry),
    show: (name, entry) => `${JSON.stringify(name)}: ${JSON.stringify(entry, null, 2)}`,
  }
}
