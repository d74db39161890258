import { FolderUp, Upload } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { formatBytes } from '../../shared/amounts'
import { messageOf } from '../../shared/refusal'
import { Button } from '../controls/button'
import { Problem } from '../controls/problem'
import { PromptCard } from './prompt-card'
import type { Input } from './use-input'

// The files travel in one message, in base64.
const MAX_BYTES = 50_000_000

function encode(file: File): Promise<{ name: string; type: string; data: string }> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () =>
      resolve({
        name: file.webkitRelativePath || file.name,
        type: file.type,
        data: String(reader.result).split(',')[1] ?? '',
      })
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`))
    reader.readAsDataURL(file)
  })
}

/** `bytes` is the files' size. Until `isSent` they are still being read. */
function Progress({
  bytes,
  isSent,
  unsentBytes,
}: { bytes: number; isSent: boolean } & Pick<Input, 'unsentBytes'>): ReactNode {
  const [sent, setSent] = useState(0)
  useEffect(() => {
    if (!isSent) return
    const timer = setInterval(() => setSent(Math.max(0, bytes - unsentBytes() * 0.75)), 100)
    return () => clearInterval(timer)
  }, [bytes, isSent, unsentBytes])
  return (
    <>
      <progress aria-label="Upload" max={bytes} value={sent < bytes ? sent : undefined} />
      <p className="hint" role="status">
        {sent < bytes ? `Sent ${formatBytes(sent)} of ${formatBytes(bytes)}` : 'Giving it to the page…'}
      </p>
    </>
  )
}

interface FileChooserProps extends Pick<Input, 'send' | 'unsentBytes'> {
  multiple: boolean
  folder?: boolean
}

/** Stands in for the file chooser that the page opened. */
export function FileChooser({ multiple, folder, send, unsentBytes }: FileChooserProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null)
  const [problem, setProblem] = useState<string>()

  const [uploading, setUploading] = useState<{ bytes: number; isSent: boolean }>()
  const upload = (chosen: File[]): void => {
    const bytes = chosen.reduce((sum, { size }) => sum + size, 0)
    if (bytes > MAX_BYTES) {
      return setProblem(
        `That is ${formatBytes(bytes)}; the live view takes ${formatBytes(MAX_BYTES)}. Use the tab's own window.`,
      )
    }
    setUploading({ bytes, isSent: false })
    Promise.all(chosen.map(encode)).then(
      (files) => {
        send({ type: 'files', files })
        setUploading({ bytes, isSent: true })
      },
      (error: unknown) => {
        setUploading(undefined)
        setProblem(messageOf(error))
      },
    )
  }
  if (uploading) {
    return (
      <PromptCard icon={Upload} title="Uploading">
        <Progress {...uploading} unsentBytes={unsentBytes} />
      </PromptCard>
    )
  }
  const wanted = folder ? 'a folder' : multiple ? 'files' : 'a file'
  return (
    <PromptCard icon={folder ? FolderUp : Upload} title={`The page asks for ${wanted}`}>
      <input
        ref={picker}
        type="file"
        multiple={multiple}
        {...(folder && { webkitdirectory: '' })}
        hidden
        onChange={(event) => upload([...(event.target.files ?? [])])}
      />
      <Problem text={problem} />
      <div className="row">
        <Button onClick={() => send({ type: 'files', files: [] })}>Cancel</Button>
        <Button look="primary" autoFocus onClick={() => picker.current?.click()}>
          Choose {wanted}
        </Button>
      </div>
    </PromptCard>
  )
}
