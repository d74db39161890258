import { ArrowLeft, ArrowRight, RotateCw, X } from 'lucide-react'
import { useState, type ReactNode, type RefObject } from 'react'
import { isShortened } from '../../shared/state-feed'
import { IconButton } from '../controls/button'
import type { Input } from './use-input'

interface AddressBarProps {
  url: string
  input: Input
  field: RefObject<HTMLInputElement | null>
  /** Gives the keyboard back to the page. */
  leave(): void
}

export function AddressBar({ url, input: { ready, navigation, send }, field, leave }: AddressBarProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null)
  const history = (action: 'back' | 'forward' | 'reload' | 'stop', isPossible = true) => ({
    disabled: !ready || !isPossible,
    'data-repeats': action === 'back' || action === 'forward' || undefined,
    onClick: () => {
      send({ type: 'history', action })
      leave()
    },
  })
  return (
    <form
      className="row address-bar"
      onSubmit={(event) => {
        event.preventDefault()
        const wanted = (typed ?? url).trim()
        // The state feed shortens a very long address, so one that was not edited is reloaded rather than sent.
        if (ready && wanted)
          send(
            wanted === url && isShortened(url)
              ? { type: 'history', action: 'reload' }
              : { type: 'navigate', url: wanted },
          )
        leave()
      }}
    >
      <IconButton icon={ArrowLeft} label="Back" {...history('back', navigation.canGoBack)} />
      <IconButton icon={ArrowRight} label="Forward" {...history('forward', navigation.canGoForward)} />
      {navigation.loading ? (
        <IconButton icon={X} label="Stop loading" {...history('stop')} />
      ) : (
        <IconButton icon={RotateCw} label="Reload" {...history('reload')} />
      )}
      <input
        ref={field}
        aria-label="Address"
        spellCheck={false}
        readOnly={!ready}
        value={typed ?? url}
        onChange={(event) => setTyped(event.target.value)}
        onFocus={({ target }) => {
          // A new address under the selection would drop it, and what is typed would join that address.
          if (ready) setTyped(url)
          target.select()
        }}
        onBlur={() => setTyped(null)}
        onKeyDown={(event) => {
          if (event.key !== 'Escape' || !ready) return
          event.preventDefault()
          leave()
        }}
      />
      {navigation.loading && <div className="loading-bar" role="progressbar" aria-label="The page is loading" />}
    </form>
  )
}
