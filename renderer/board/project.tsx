import { Folder, GitBranch } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionView } from '../../shared/sessions'
import { folderName } from '../../shared/words'

/** The repository or folder that a session's agent works in, and its branch unless that is its name. */
export function Project({ session: { name, project, repository, branch } }: { session: SessionView }): ReactNode {
  if (!project) return null
  const hasBranch = branch !== null && branch !== name
  return (
    <span className="row project hint" title={branch ? `${project} on ${branch}` : project}>
      <Folder />
      <span className="truncate">{repository ?? folderName(project)}</span>
      {hasBranch && <GitBranch role="img" aria-label="on branch" />}
      {hasBranch && <span className="truncate">{branch}</span>}
    </span>
  )
}
