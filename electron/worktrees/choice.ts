// Which server a port stands for in a worktree.
import type { Worktree } from '../system/git'
import { serversOf, serversOn, type Server } from './servers'

/** A dev server whose port is taken tries the next ones. */
const MOVES_BY = 100

export interface Choice {
  /** Whatever really listens on the port. */
  holders: Server[]
  /** The worktree's servers that the port may stand for. One is a choice, and with several none can be made. */
  own: Server[]
  /** False where its only server was taken for want of a better sign. */
  isSure: boolean
}

function narrow(servers: Server[], isBetter: (server: Server) => boolean): Server[] {
  return servers.some(isBetter) ? servers.filter(isBetter) : servers
}

/** `like` is the server on that port, or else the one that was chosen last. */
export function choose(port: number, servers: Server[], like: Server | undefined): Omit<Choice, 'holders'> {
  const isNear = (server: Server): boolean => server.port >= port && server.port <= port + MOVES_BY
  // A dev server may have more ports, for a debugger or its own workers.
  const fronts = servers.filter(
    (server) => isNear(server) || !servers.some((other) => other.pid === server.pid && isNear(other)),
  )
  const isAlike = ({ program }: Server): boolean => program === like?.program
  const own = narrow(narrow(fronts, isAlike), (server) => isAlike(server) && server.folder === like?.folder)
  return { own, isSure: own.length === 1 && own.every(isAlike) }
}

export async function lookUp(port: number, worktree: Worktree, last?: Server): Promise<Choice> {
  const holders = await serversOn(port)
  const own = holders.filter((server) => server.worktree?.root === worktree.root).slice(0, 1)
  if (own.length > 0) return { holders, own, isSure: true }
  return { holders, ...choose(port, await serversOf(worktree), holders.find((server) => server.worktree) ?? last) }
}
