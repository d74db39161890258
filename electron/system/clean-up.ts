export type CleanUp = () => void | Promise<void>

/** Adds a clean-up to the host's shutdown. The last added runs first, while the browsers are still there. */
export type OnClose = (cleanUp: CleanUp) => void
