// What the host is told of a tool call. Text that the agent types, and its scripts, never leave this process.
import type { ToolReport } from '../../shared/lease'
import type { ToolResult } from './protocol'

type Input = Record<string, unknown>

/** The inputs that say where a tool acts, the most telling first. */
const TARGETS = ['element', 'startElement', 'target', 'startTarget', 'ref', 'selector', 'url', 'action']
const SHORTEST_SECRET = 3
const LENGTH = 400
/** Why Playwright could not act. Its call log has typed text too, so only these words are taken from it. */
const OBSTACLE =
  /element is not (?:visible|enabled|editable|stable)|element is outside of the viewport|intercepts pointer events/g

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([name, part]) => (TARGETS.includes(name) ? [] : textsIn(part)))
}

function withoutInputs(text: string, input: Input): string {
  return textsIn(input)
    .flatMap((typed) => [typed, JSON.stringify(typed).slice(1, -1), ...typed.split('\n')])
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, typed) => masked.replaceAll(typed, '…'), text)
}

export function targetOf(input: Input): string | undefined {
  const fields = Array.isArray(input.fields) ? input.fields.map((field: Input | null) => field?.name).join(', ') : ''
  const target = TARGETS.map((name) => input[name]).find((value) => typeof value === 'string' && value !== '')
  return (typeof target === 'string' ? withoutInputs(target, input) : fields).slice(0, LENGTH) || undefined
}

/** The first line of a failed call's error, with the last obstacle that Playwright met. */
export function errorOf({ content }: ToolResult, input: Input): string {
  const text = content.map((part) => part.text ?? '').join('\n')
  const [line = ''] = (text.split('### Error\n')[1] ?? text).trim().split('\n', 1)
  const summary = withoutInputs(line, input)
    .replace(/^(\w*Error: |\w+\.\w+: )+/, '')
    .slice(0, LENGTH)
  const obstacle = text
    .match(OBSTACLE)
    ?.at(-1)
    ?.replace(/^intercepts.*/, 'another element covers it')
  return obstacle ? `${summary.replace(/\.$/, '')} (${obstacle})` : summary
}

export function reportOf(result: ToolResult, input: Input): Pick<ToolReport, 'error' | 'hasTimedOut'> {
  if (!result.isError) return {}
  const hasTimedOut = result.content.some(({ text = '' }) => /Timeout \d+ms exceeded/.test(text))
  return { error: errorOf(result, input), hasTimedOut }
}
