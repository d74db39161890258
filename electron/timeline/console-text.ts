// Words the arguments of a `console.error` from Chrome's previews of them, as DevTools does.
import type { Protocol } from 'devtools-protocol'

const SECRET_NAME = /pass|secret|token|auth|cookie|key$|card/i

function propertyText({ name, type, subtype, value = '' }: Protocol.Runtime.PropertyPreview): string {
  if (SECRET_NAME.test(name)) return '…'
  if (type === 'string') return `"${value}"`
  return type === 'object' && !subtype ? '{…}' : value.split('\n', 1)[0] || type
}

function argumentText({ type, subtype, value, description, preview }: Protocol.Runtime.RemoteObject): string {
  if (!preview || (subtype && subtype !== 'array'))
    return description?.split('\n', 1)[0] ?? String(type === 'undefined' ? type : value)
  const isList = subtype === 'array'
  const parts = preview.properties.map((property) => (isList ? '' : `${property.name}: `) + propertyText(property))
  const text = [...parts, ...(preview.overflow ? ['…'] : [])].join(', ')
  return isList ? `[${text}]` : `{${text}}`
}

export function consoleText([first, ...rest]: Protocol.Runtime.RemoteObject[]): string {
  if (!first) return ''
  const others = rest.map(argumentText)
  const start = argumentText(first).replace(/%[sdifoOc]/g, (specifier) => {
    const text = first.type === 'string' ? others.shift() : undefined
    return text === undefined ? specifier : specifier === '%c' ? '' : text
  })
  return [start, ...others].join(' ')
}
