// Whether a path that an agent names leads into the home.
import { resolve, sep } from 'node:path'
import { isOwnEntry } from './home'
import { followLinks, hasLink, pathWithin } from './paths'

export const HOME_IS_CLOSED =
  "Tabyard's home is closed to agents, as it holds tokens and logins. Use a place outside it."

/** The agent's `project` is open even inside the home: TABYARD_HOME may name a folder that holds the person's work too. */
export function isInHome(home: string, spelling: string, project?: string | null): boolean {
  const ownProject = project && followLinks(project)
  // A browser may resolve `..` before it follows links, or after.
  return [spelling, resolve(spelling)].map(followLinks).some((path) => {
    if (path === undefined) return true
    const entry = pathWithin(home, path)?.split(sep)[0]?.toLowerCase()
    if (entry === undefined) return false
    return (
      isOwnEntry(entry) || !ownProject || !pathWithin(home, ownProject) || pathWithin(ownProject, path) === undefined
    )
  })
}

/** Also true for a folder above the home, and for one with a link to either. */
export async function uploadsHome(home: string, path: string, project?: string | null): Promise<boolean> {
  const realHome = followLinks(home) ?? home
  const reaches = (each: string): boolean => isInHome(home, each, project) || pathWithin(each, realHome) !== undefined
  return reaches(path) || hasLink(path, reaches)
}
