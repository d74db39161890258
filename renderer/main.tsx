import { followLooking } from './state/last-look'
import { dropRepeats } from './shell/one-effect'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './shell/app'
import { followAddress } from './shell/history'
import { integrateWithWindow } from './shell/window-integration'
import './styles/index.css'

dropRepeats()
integrateWithWindow()
followLooking()
followAddress()
createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
)
