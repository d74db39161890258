// A React page. `held()` gives what its app holds, and the box outside the form acts at once.
import { createElement as h, useState } from 'react'
import { createRoot } from 'react-dom/client'

function Order() {
  const [order, setOrder] = useState({ gift: false, news: true, size: 'S', speed: 'slow', note: '', isPublic: false })
  Object.assign(globalThis, { held: () => order })
  const set = (name, value) => setOrder((earlier) => ({ ...earlier, [name]: value }))
  const text = (name) => ({ name, value: order[name], onChange: ({ target }) => set(name, target.value) })
  const box = (name, act = () => {}) =>
    h('input', {
      type: 'checkbox',
      name,
      checked: order[name],
      onChange: ({ target }) => (set(name, target.checked), act()),
    })
  const speed = (value) => h('input', { ...text('speed'), type: 'radio', value, checked: order.speed === value })
  return h(
    'main',
    null,
    h(
      'form',
      null,
      box('gift'),
      box('news'),
      h('select', text('size'), h('option', null, 'S'), h('option', null, 'L')),
      speed('slow'),
      speed('fast'),
      order.gift && h('input', text('note')),
      h('button', null, 'Order'),
    ),
    box('isPublic', () => fetch('/publish', { method: 'POST' })),
  )
}

createRoot(document.querySelector('#app')).render(h(Order))
