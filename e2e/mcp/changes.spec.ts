// `### Changes`, against real pages.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/mcp'

const SHOP = `<title>Shop</title><main><h1>Shop</h1><p id=clock></p>
<table>${Array.from({ length: 120 }, (_, n) => `<tr><td>Plant ${n}<td><a href=#p${n}>Details</a>`).join('')}</table>
<form onsubmit="return false"><label>Name <input oninput="hint.textContent = 'Hello ' + value"></label><p id=hint></p>
<select aria-label=Size><option>S<option>L</select> <button type=button>Idle</button>
<button type=button onclick="this.after(Object.assign(document.createElement('button'), { textContent: 'Pay', onclick() { this.textContent = confirm('Sure?') ? 'Paid' : 'Pay' } }))">Next</button>
<button type=button onclick="fetch('/broken'); missing()">Break</button></form></main>`

const changesIn = (result) => result.split('\n### Changes\n')[1]
const refOf = (text, line) => new RegExp(`${line}[^\\n]*\\[ref=(\\w+)\\]`).exec(text)[1]

test('a task needs no snapshot: each result says what changed, with refs that work', async ({
  yard,
  home,
  site,
  mcp,
}) => {
  site.route('/broken', (_, response) => response.writeHead(500).end())
  writeFileSync(join(home, 'secrets.env'), 'KEY=sesame-street\n')
  const agent = await mcp(['--key', 'k', '--secrets', join(home, 'secrets.env'), '--timeout-settle', '100'])
  const act = async (name, input) => changesIn(await agent.call(`browser_${name}`, input))
  expect(changesIn(await agent.open(site.page('<h1>Small</h1>')))).toMatch(/^The whole page:\n- heading "Small"/)

  const page = changesIn(await agent.open(site.page(SHOP)))
  expect([page.length < 2000, page]).toEqual([
    true,
    expect.stringMatching(/Plant 2"[^]*Left out \d+ nodes: \d+ in table/),
  ])
  const target = (line) => ({ target: refOf(page, line) })
  expect(await act('click', target('"Idle"'))).toBe('Nothing changed.')
  expect(await act('type', { ...target('textbox "Name"'), text: 'Ann' })).toMatch(
    /~ +- textbox "Name".*: Ann\n\+ +- paragraph.*Hello Ann/,
  )
  expect(await act('press_key', { key: 'Tab' })).toMatch(/~ +- combobox "Size" \[active\]/)
  expect(await act('select_option', { ...target('combobox "Size"'), values: ['L'] })).toMatch(
    /~ +- option "L" \[selected\]/,
  )
  expect(await act('type', { ...target('textbox "Name"'), text: 'KEY' })).toMatch(/^(?![^]*sesame)[^]*<secret>KEY/)

  // A look into what was folded leaves the other refs working.
  expect(await agent.call('browser_snapshot', target('- table'))).toContain('Plant 119')
  const pay = refOf(await act('click', target('"Next"')), '\\+ +- button "Pay"')
  expect(await agent.call('browser_click', { target: pay })).toContain('Sure?')
  expect(await act('handle_dialog', { accept: true })).toMatch(/- +- button "Pay"\n\+ +- button "Paid"/)
  expect(await act('click', target('"Break"'))).toMatch(
    /^Page error: missing is not defined\nRequest failed \(500\): GET \S+\/broken\nNothing changed/,
  )

  await test.step("another owner has a baseline of its own, and the person's change shows in any next result", async () => {
    await agent.as({ 'tabyard/agent': 'sub' }).open(site.page(SHOP))
    const [{ id }] = (await yard.state()).tabs
    const asPerson = async (text, handBack) => {
      await yard.post(`tabs/${id}/take-over`)
      await yard.parts.openBrowsers
        .tab(id)
        .session.send('Runtime.evaluate', { expression: `clock.textContent = '${text}'` })
      await handBack()
    }
    await asPerson('Coupon used', () => yard.post(`tabs/${id}/hand-back`))
    expect(await act('evaluate', { function: '() => 1' })).toMatch(/^\(.*\)\n.*main.*\n\+ +- paragraph.*Coupon used$/)
    const asked = agent.call('ask_person', { reason: 'Sign in' })
    await expect.poll(async () => (await yard.tab(id)).help).not.toBeNull()
    await asPerson('Signed in', () => yard.post(`tabs/${id}/answer`, { outcome: 'done' }))
    expect(await asked).toMatch(/The person is done[^]*### Changes[^]*~ +- paragraph.*Signed in$/)
  })
  expect(await agent.call('browser_snapshot')).not.toContain('### Changes')
  expect(await (await mcp(['--key', 'k', '--snapshot-mode', 'none'])).open(site.url)).not.toContain('### Changes')
})
