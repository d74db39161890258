import { Download } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { messageOf } from '../../shared/refusal'
import { route } from '../../shared/route'
import type { RecordingView } from '../../shared/watch'
import { clip, folderName } from '../../shared/words'
import { Modal } from '../controls/modal'
import { Problem } from '../controls/problem'
import { download } from '../host/api'

export function Player({ recording: { id, title, path } }: { recording: RecordingView }): ReactNode {
  const [video, setVideo] = useState<Blob>()
  const [url, setUrl] = useState<string>()
  const [problem, setProblem] = useState<string>()

  // A video element cannot send the token, so the file is fetched first.
  useEffect(() => {
    download(route`/api/recordings/${id}`).then(setVideo, (error: unknown) => setProblem(messageOf(error)))
  }, [id])
  useEffect(() => {
    if (!video) return
    const made = URL.createObjectURL(video)
    setUrl(made)
    return () => URL.revokeObjectURL(made)
  }, [video])

  return (
    <Modal wide title={clip(title, 60) || 'Recording'} description={path}>
      <Problem text={problem} />
      <video className="player" src={url} controls autoPlay muted />
      <div className="modal-buttons">
        <a className="button plain" href={url} download={folderName(path)}>
          <Download />
          Save a copy
        </a>
      </div>
    </Modal>
  )
}
