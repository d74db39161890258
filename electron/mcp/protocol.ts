// The parts of MCP that the router reads and writes.
import type { Answer } from '../../shared/lease'

export type RequestId = string | number

export interface Message {
  jsonrpc?: '2.0'
  id?: RequestId | null
  method?: string
  params?: Record<string, unknown>
  result?: unknown
  error?: { code: number; message: string }
}

export interface Tool {
  name: string
  annotations?: { readOnlyHint?: boolean }
}

export interface ToolResult {
  content: { type: string; text?: string }[]
  isError?: boolean
}

/** The newest first. A test keeps the list equal to that of @playwright/mcp. */
export const PROTOCOL_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07']

export const PARSE_ERROR = -32700
export const INVALID_REQUEST = -32600
export const METHOD_NOT_FOUND = -32601
export const INVALID_PARAMS = -32602
export const INTERNAL_ERROR = -32603

/** A result in the Markdown that @playwright/mcp writes. */
export function textResult(text: string, isError?: boolean): ToolResult {
  return { content: [{ type: 'text', text: `### ${isError ? 'Error' : 'Result'}\n${text}` }], isError }
}

/** What the agent gets for the host's answer. `own` is the tool's result, if it ran. */
export function resultOf({ notes, text, pictures, isError }: Answer, own: ToolResult | undefined): ToolResult {
  const result = text === undefined && own ? own : textResult(text ?? '', isError)
  const content = [...result.content, ...pictures.map((data) => ({ type: 'image', mimeType: 'image/jpeg', data }))]
  if (notes.length > 0) {
    const said = `### Tabyard\n${notes.join('\n')}\n`
    const [first] = content
    if (first && 'text' in first) content[0] = { ...first, text: said + first.text }
    else content.unshift({ type: 'text', text: said })
  }
  return { ...result, content, isError: isError || undefined }
}

/** A field that the client may have left out, or filled with anything. */
export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {}
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined
}

/** `path` has dots between its names. */
export const valueAt = (config: object, path: string): unknown =>
  path.split('.').reduce<unknown>((value, name) => fieldsOf(value)[name], config)
