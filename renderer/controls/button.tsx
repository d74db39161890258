import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'
import type { Action } from '../actions/action'

interface ButtonProps extends ComponentProps<'button'> {
  icon?: LucideIcon
  look?: 'plain' | 'primary' | 'quiet' | 'danger'
}

export function Button({ icon: Icon, look = 'plain', children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className={`button ${look}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  )
}

interface IconButtonProps extends ComponentProps<'button'> {
  icon: LucideIcon
  label: string
}

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps): ReactNode {
  return (
    <button type="button" className="button quiet square" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  )
}

interface ActionButtonProps extends Omit<ButtonProps, 'icon'> {
  action: Action | null
  /** Shows the icon alone, and names the button for this subject. */
  iconFor?: string
}

export function ActionButton({ action, iconFor, look, ...rest }: ActionButtonProps): ReactNode {
  if (!action) return null
  const shared = { icon: action.icon, onClick: action.run, ...rest }
  if (iconFor) return <IconButton label={`${action.label} ${iconFor}`} {...shared} />
  return (
    <Button look={look} title={look === 'quiet' ? action.label : undefined} {...shared}>
      {action.label}
    </Button>
  )
}
