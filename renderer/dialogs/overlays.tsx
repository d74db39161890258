import type { ReactNode } from 'react'
import { Modal } from '../controls/modal'
import { Snippet } from '../controls/snippet'
import { useOverlay } from '../state/overlay'
import { AddRemote } from './add-remote'
import { Confirm } from './confirm'
import { ConnectGuide } from './connect-guide'
import { FollowSites } from './follow-sites'
import { NameClient } from './name-client'
import { Palette } from './palette'
import { Player } from './player'
import { Reap } from './reap'
import { Rename } from './rename'
import { Report } from './report'
import { SaveTemplate } from './save-template'
import { ShareLogin } from './share-login'
import { Shortcuts } from './shortcuts'

export function Overlays(): ReactNode {
  const overlay = useOverlay((state) => state.overlay)
  switch (overlay?.type) {
    case undefined:
      return null
    case 'confirm':
      return <Confirm key={overlay.title} {...overlay} />
    case 'palette':
      return <Palette />
    case 'shortcuts':
      return <Shortcuts />
    case 'reap':
      return <Reap />
    case 'add-remote':
      return <AddRemote />
    case 'name-client':
      return <NameClient />
    case 'save-template':
      return <SaveTemplate from={overlay.from} />
    case 'follow-sites':
      return <FollowSites template={overlay.template} />
    case 'share-login':
      return <ShareLogin tab={overlay.tab} />
    case 'play':
      return <Player recording={overlay.recording} />
    case 'rename':
      return <Rename session={overlay.session} />
    case 'report':
      return <Report owner={overlay.owner} />
    case 'inspect':
      return (
        <Modal
          title="Inspect this tab"
          description="Paste this in the address bar of a new Chrome tab. It opens DevTools once, within 5 minutes."
        >
          <Snippet name="address" code={overlay.url} />
        </Modal>
      )
    case 'connect':
      return (
        <Modal wide title="Connect an agent" description="Its tabs appear on the board as soon as it opens them.">
          <ConnectGuide />
        </Modal>
      )
  }
}
