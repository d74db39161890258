// How long each agent program waits for a tool's answer. A call that must wait for the person is answered just before.
const MINUTE_MS = 60_000

/** Undefined for a program whose limit is unknown. `name` is the one that it gives in `initialize`. */
export function patienceMs(name: string | undefined, hearsProgress: boolean): number | undefined {
  switch (name) {
    case 'claude-code':
      // Its terminal UI moves a call to the background after 120 s, and the model goes on. With `-p` it keeps waiting.
      return process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') ? 15 * MINUTE_MS : 110_000
    case 'codex-mcp-client':
      // It gives up after 300 s.
      return 280_000
    case 'gemini-cli-mcp-client':
      // It gives up after 600 s.
      return 580_000
    case 'opencode':
      // It gives up after 60 s with no progress notification.
      return hearsProgress ? 15 * MINUTE_MS : 50_000
    default:
      return undefined
  }
}
