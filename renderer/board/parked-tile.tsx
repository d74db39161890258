import { Globe } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { route } from '../../shared/route'
import type { ParkedTab, SessionView } from '../../shared/sessions'
import type { TimelineRow } from '../../shared/watch'
import { clip, titleOf } from '../../shared/words'
import { attempt } from '../actions/action'
import { Avatar, ownerStyle } from '../controls/avatar'
import { Button } from '../controls/button'
import { Status } from '../controls/status'
import { request, download, post } from '../host/api'
import { shortUrl } from '../model/format'

/** Only parking takes a picture. After any other stop, the tab's last step has one. */
async function lastPicture(path: string, tab: string | undefined): Promise<Blob> {
  try {
    return await download(path)
  } catch (error) {
    const steps = tab ? await request<TimelineRow[]>('GET', route`/api/timeline?tab=${tab}&limit=50`) : []
    const picture = steps.findLast((step) => step.picture)?.picture
    if (!picture) throw error
    return download(route`/api/timeline/pictures/${picture.id}`)
  }
}

/** An `<img>` cannot send the token, so the picture is fetched. Null until it has come, and if there is none. */
function usePicture(path: string, tab: string | undefined): string | null {
  const [address, setAddress] = useState<string | null>(null)
  useEffect(() => {
    const loading = lastPicture(path, tab).then(
      (picture) => URL.createObjectURL(picture),
      () => null,
    )
    void loading.then(setAddress)
    return () => void loading.then((loaded) => loaded && URL.revokeObjectURL(loaded))
  }, [path, tab])
  return address
}

/** A saved tab of a stopped session, as it last looked. */
export function ParkedTile({
  session,
  tab,
  index,
}: {
  session: SessionView
  tab: ParkedTab
  index: number
}): ReactNode {
  const picture = usePicture(route`/api/sessions/${session.key}/saved-tabs/${index}/picture`, tab.id)
  const title = clip(titleOf(tab), 200)
  return (
    <article className="tile" aria-label={title} style={ownerStyle(session)} data-activity="parked">
      <div className="tile-picture">
        <span className="picture">
          {picture ? (
            <img src={picture} alt="" />
          ) : (
            <span className="picture-blank">
              <Globe />
            </span>
          )}
        </span>
      </div>
      <div className="row tile-name">
        <Avatar owner={session} />
        <div className="grow">
          <h3 className="truncate">{title}</h3>
          <p className="truncate hint">{shortUrl(tab.url)}</p>
        </div>
      </div>
      <div className="row tile-menus">
        <Button
          aria-label={`Wake ${session.name}`}
          onClick={() => attempt(post(route`/api/sessions/${session.key}/start`))}
        >
          Wake
        </Button>
      </div>
      <div className="row tile-status">
        <Status activity={session.parked ? 'parked' : 'saved'} />
        <span className="grow truncate hint">Comes back at the next call</span>
      </div>
    </article>
  )
}
