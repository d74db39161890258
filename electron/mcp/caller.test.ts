import { expect, test } from 'vitest'
import { callerOf } from './caller'

test.each([
  ['nothing', undefined, {}],
  ['fields of the wrong kind', { sessionId: 1, threadId: {}, 'tabyard/agent': '' }, {}],
  ["Codex's own agent", { sessionId: 'root', threadId: 'root' }, { chat: 'root' }],
  [
    "Codex's subagent",
    { sessionId: 'root', threadId: 'child' },
    { chat: 'root', subagent: { id: 'child', endsUnannounced: true } },
  ],
  ['VS Code', { 'vscode.conversationId': 'c' }, { chat: 'c' }],
  ['opencode 2', { 'ai.opencode/sessionID': 'ses_1' }, { chat: 'ses_1' }],
  [
    "Tabyard's names, before any other",
    { 'tabyard/chat': 'c', 'tabyard/agent': 'a', sessionId: 'root', threadId: 'child' },
    { chat: 'c', subagent: { id: 'a' } },
  ],
])('the caller from %s', (_, meta, expected) => expect(callerOf(meta)).toEqual(expected))
