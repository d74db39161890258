// A sign-in form that does all that real ones do with a password, and a person who fills it in.
import { text } from 'node:stream/consumers'
import { expect } from '@playwright/test'
import { WebSocketServer } from 'ws'

export const ENTERED = { address: '737 Main St', password: 'p@ss "wörd"&9 x', code: '481516', cvc: '737' }

/** Any spelling of the secrets, and what only sealed traffic carries. */
export const LEAK = /p(@|%40)ss|(?<![\d.])481516\b|sealed-(cookie|answer|bearer|log|frame)/

const FORM = `<title>Sign in</title>
<form>
  <label>Address <input id="address"></label>
  <label>Key <input id="password" type="password"></label>
  <label>Code <input id="code" autocomplete="one-time-code"></label>
  <label>CVC <input id="cvc"></label>
  <button id="send">Send</button>
</form>
<button id="show" onclick="password.type = 'text'">Show</button> <output id="said"></output>
<script>
  const socket = new WebSocket(origin.replace('http', 'ws'))
  const values = () => Object.fromEntries([address, password, code, cvc].map(({ id, value }) => [id, value]))
  let sent = 0
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault()
    const mark = sent++ === 0 ? 'sealed' : 'later'
    console.error(mark + '-log', password.value, values())
    socket.send(mark + '-frame' + code.value)
    const headers = { authorization: 'Bearer ' + mark + '-bearer' }
    await (await fetch('/session?' + mark, { method: 'POST', headers, body: new URLSearchParams(values()) })).text()
    said.value = 'Sent ' + sent
  }
</script>`

/** `posts` has what reached the server. */
export function addSignIn(site) {
  const posts = []
  new WebSocketServer({ server: site.server }).on('connection', (ws) =>
    ws.on('message', (data) => ws.send(String(data))),
  )
  site.route('/session', async (request, response, { search }) => {
    posts.push({ ...Object.fromEntries(new URLSearchParams(await text(request))), ...request.headers })
    const mark = search.slice(1)
    response
      .writeHead(200, { 'content-type': 'text/plain', 'set-cookie': `id=${mark}-cookie; Max-Age=0` })
      .end(`${mark}-answer`)
  })
  return { url: site.page(FORM), posts }
}

/** The person at the real window: Tabyard's live view and relay see none of this input. */
export function personAt(yard, tab) {
  const session = () => yard.parts.openBrowsers.tab(tab).session
  const read = async (expression) =>
    (await session().send('Runtime.evaluate', { expression, returnByValue: true, userGesture: true })).result.value
  const person = {
    read,
    async type(id, value) {
      await read(`${id}.focus()`)
      for (const character of value) await session().send('Input.insertText', { text: character })
    },
    async signIn() {
      for (const [id, value] of Object.entries(ENTERED)) await person.type(id, value)
      await read('send.click()')
      await expect.poll(() => read('said.value')).toBe('Sent 1')
    },
  }
  return person
}
