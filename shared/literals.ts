// The control API's fixed values. They stand apart from its schemas so that the dashboard does not load zod,
// which tries `eval` and so trips the page's content security policy.

/** The `context` of a tab in its browser's own profile. */
export const DEFAULT_CONTEXT = 'default'

/** A page cannot set headers on a WebSocket, so it offers `[SUBPROTOCOL, TOKEN_SUBPROTOCOL + token]`. */
export const SUBPROTOCOL = 'tabyard'
export const TOKEN_SUBPROTOCOL = 'tabyard.token.'

/** What `tabyard install` and the dashboard offer. Parking is off until chosen. */
export const SUGGESTED_PARK_MINUTES = 30
