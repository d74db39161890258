import * as Dialog from '@radix-ui/react-dialog'
import { Command } from 'cmdk'
import { Search } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { LastShare } from '../actions/share-actions'
import { Keys } from '../controls/keys'
import { ModalFrame } from '../controls/modal'
import { useHost } from '../host/host-state'
import { useResource } from '../host/use-resource'
import { matchesQuery } from '../model/groups'
import { closeOverlay } from '../state/overlay'
import { useView } from '../state/view'
import { paletteCommands, type PaletteCommand } from './commands'

const PER_GROUP = 12

function currentTab(): string | undefined {
  return useView.getState().viewing ?? document.activeElement?.closest<HTMLElement>('[data-tab]')?.dataset.tab
}

function Item({
  command: { id, label, detail, icon: Icon, key, danger, run },
}: {
  command: PaletteCommand
}): ReactNode {
  const onSelect = (): void => {
    closeOverlay()
    run()
  }
  return (
    <Command.Item className="menu-item" value={id} data-danger={danger} onSelect={onSelect}>
      <Icon />
      <span className="truncate palette-label">{label}</span> <span className="grow truncate hint">{detail}</span>
      {key && <Keys keys={key} decorative />}
    </Command.Item>
  )
}

export function Palette(): ReactNode {
  const [query, setQuery] = useState('')
  const [current] = useState(currentTab)
  // The list stays as it was when the palette opened, so that nothing moves under the cursor.
  const [state] = useState(useHost.getState)
  const lastShare = useResource<LastShare | null>('/api/share-login/undo').data ?? null
  const found = paletteCommands(state, current, query.trim() !== '', lastShare).filter(({ label, detail }) =>
    matchesQuery(query, label, detail),
  )
  const groups = [...new Set(found.map(({ group }) => group))]

  return (
    <ModalFrame className="modal palette" aria-describedby={undefined}>
      <Dialog.Title className="unseen">Command palette</Dialog.Title>
      <Command label="Command" shouldFilter={false} vimBindings={false} loop>
        <div className="row palette-input">
          <Search />
          <Command.Input placeholder="Find a tab, an agent or a command" value={query} onValueChange={setQuery} />
          <Keys keys="Esc" decorative />
        </div>
        <Command.List>
          <Command.Empty className="hint">Nothing matches.</Command.Empty>
          {groups.map((group) => (
            <Command.Group key={group} heading={group}>
              {found
                .filter((command) => command.group === group)
                .slice(0, PER_GROUP)
                .map((command) => (
                  <Item key={command.id} command={command} />
                ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </ModalFrame>
  )
}
