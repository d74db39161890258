export interface ShapeLimits {
  /** How deep lists and objects may nest. */
  depth: number
  /** How many items and properties there may be in all. */
  items?: number
}

/** The offset of the quote that ends the string which opens at `start`; the text's length if none does. */
function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at !== -1; at = json.indexOf('"', at + 1)) {
    let slashes = 0
    while (json[at - 1 - slashes] === '\\') slashes++
    if (slashes % 2 === 0) return at
  }
  return json.length
}

/** Which limit a JSON text passes, found without parsing it: parsing such a text is what would stall the host. */
export function shapeFault(json: string, { depth, items = Infinity }: ShapeLimits): string | undefined {
  let [level, commas] = [0, 0]
  for (let at = 0; at < json.length; at++) {
    const character = json[at]
    if (character === '"') at = endOfString(json, at)
    else if (character === ']' || character === '}') level--
    else if (character === '[' || character === '{') {
      if (++level > depth) return `is nested more than ${depth} levels deep`
    } else if (character === ',' && ++commas >= items) return `has more than ${items.toLocaleString('en')} items`
  }
  return undefined
}
