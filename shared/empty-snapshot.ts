import type { Snapshot } from './api'

export const EMPTY_SNAPSHOT: Snapshot = {
  browsers: [],
  clients: [],
  owners: [],
  contexts: [],
  tabs: [],
  sessions: [],
  extensions: [],
  remotes: [],
  notices: [],
  approvals: [],
  waits: [],
  messages: [],
  allPaused: false,
}
