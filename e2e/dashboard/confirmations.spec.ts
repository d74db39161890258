// An action does exactly what the person confirmed.
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { sessionUrl } from '../sessions/accounts'
import { spawnCli } from '../support/cli'
import { RawClient } from '../support/raw-client'
import { button, choose, confirm, goTo, group, row, tile } from './board'
import { expect, test } from './fixtures'

const words = async (yard, owner) =>
  (await yard.control.request('GET', `/api/timeline?owner=${owner}`)).map(({ text }) => text)

test('an undo reverses one named move, once; pauses and kills do what they say', async ({ dashboard, yard, site }) => {
  const [ann] = await Promise.all(['ann', 'bob', 'cat'].map((id) => yard.raw(id)))
  const { targetId } = await ann.open(site.page('<title>Pears</title>'))
  const toast = (text) => dashboard.getByRole('status').filter({ hasText: text })
  const owner = async () => (await yard.tab(targetId)).owner
  const handTo = async (name) => {
    await choose(button(tile(dashboard, 'Pears'), 'Reassign'), name)
    await expect(tile(group(dashboard, name), 'Pears')).toBeVisible()
  }

  await test.step('an older message undoes nothing, and nor does a second undo', async () => {
    await handTo('bob')
    // A message stays while the pointer is on it.
    await toast('to bob').hover()
    await yard.post(`tabs/${targetId}/assign`, { owner: 'ann' })
    await yard.post(`tabs/${targetId}/assign`, { owner: 'cat' })
    await button(toast('to bob'), 'Undo').click()
    await expect(dashboard.getByRole('alert')).toContainText('“Pears” has moved again since')
    expect(await owner()).toBe('cat')
    await button(dashboard.getByRole('alert'), 'Dismiss').click()
    await choose(button(tile(dashboard, 'Pears'), 'Tab actions'), 'Undo handoff')
    await expect.poll(owner).toBe('ann')
    await expect(yard.post(`tabs/${targetId}/undo`)).rejects.toThrow('undone already')
    expect((await words(yard, 'ann')).at(-1)).toBe('Given back to ann by an undo')
  })

  await test.step('a release says so, and can be undone', async () => {
    await expect(tile(group(dashboard, 'ann'), 'Pears')).toBeVisible()
    await choose(button(tile(dashboard, 'Pears'), 'Tab actions'), 'Release')
    await button(toast('Released “Pears” from ann'), 'Undo').click()
    await expect.poll(owner).toBe('ann')
  })

  await test.step('Resume all leaves an agent that was paused alone, whose commands time out', async () => {
    const sessionId = await ann.attach(targetId)
    for (const name of ['Pause ann', 'Pause all', 'Resume all']) await button(dashboard, name).first().click()
    await expect(button(dashboard, 'Pause bob')).toBeVisible()
    await yard.control.request('PATCH', '/api/settings', { holdTimeoutMs: 50 })
    await expect(ann.evaluate('1', sessionId)).rejects.toThrow('paused')
    await button(dashboard, 'Resume ann').click()
    await expect
      .poll(async () => (await words(yard, 'ann')).slice(-3))
      .toEqual([
        'A person paused ann',
        'Runtime.evaluate failed: it waited too long for the person',
        'A person resumed ann',
      ])
    await yard.control.request('PATCH', '/api/settings', { holdTimeoutMs: null })
  })

  await test.step('Kill says what happens to each tab', async () => {
    await ann.open(site.page('<title>Private</title>'), await ann.send('Target.createBrowserContext'))
    const mine = await ann.open(site.page('<title>Mine</title>'))
    await yard.post(`tabs/${mine.targetId}/take-over`)
    await choose(button(group(dashboard, 'ann'), 'Actions for ann'), 'Kill')
    const fates = dashboard.getByRole('list', { name: 'What happens to its tabs' }).getByRole('listitem')
    await expect(fates).toHaveText([/“Pears”, “Mine” Stays open, unclaimed/, /“Private” Closes for good/])
    await dashboard.getByLabel('Also close its tabs').check()
    await expect(fates).toHaveText([/“Pears” Closes$/, /“Private” Closes for good/, /“Mine” Stays open, because you/])
    await confirm(dashboard, 'It is disconnected', 'Kill')
    await expect.poll(async () => (await yard.state()).tabs.map(({ title }) => title)).toEqual(['Mine'])
    expect(await words(yard, 'ann')).toContain('A person killed ann and closed its tabs')
  })
})

test('Reap, Stop, Start and a setting that deletes all keep to what they list', async ({
  dashboard,
  yard,
  home,
  site,
}) => {
  const statuses = async () => (await yard.state()).sessions.map(({ key, status }) => `${key} ${status}`)
  const agents = {}
  for (const key of ['first', 'second']) {
    await yard.post('sessions', { key, mode: 'light' })
    agents[key] = await RawClient.connect(await sessionUrl(yard, key))
    await agents[key].open(site.page(`<title>Page of ${key}</title>`))
  }
  await goTo(dashboard, 'Sessions')
  const dialog = dashboard.getByRole('dialog')

  await test.step('a session that falls due after the preview is not reaped', async () => {
    await agents.first.close()
    await expect.poll(statuses).toEqual(['first idle', 'second running'])
    await dashboard.getByRole('button', { name: /^Reap/ }).click()
    await dialog.getByRole('checkbox').check()
    await expect(dialog.getByRole('listitem')).toHaveText([/^first/])
    await agents.second.close()
    await expect.poll(statuses).toEqual(['first idle', 'second idle'])
    await dialog.getByRole('button', { name: /^Reap/ }).click()
    await expect(dialog).toBeHidden()
    expect(await statuses()).toEqual(['first stopped', 'second idle'])
  })

  await test.step('Start brings its tabs back', async () => {
    await button(row(dashboard, 'first'), 'Start').click()
    await expect.poll(async () => (await yard.state()).tabs.map(({ title }) => title)).toContain('Page of first')
  })

  await test.step('Stop names the tab that it cannot save, before and after', async () => {
    const agent = await RawClient.connect(await sessionUrl(yard, 'first'))
    await agent.open(site.page('<title>Private</title>'), await agent.send('Target.createBrowserContext'))
    await button(row(dashboard, 'first'), 'Stop').click()
    await expect(dialog.getByRole('listitem')).toHaveText([
      /“Page of first” Closes, and reopens/,
      /“Private” Closes for good/,
    ])
    await confirm(dashboard, 'Its logins are kept', 'Stop session')
    await expect(dashboard.getByRole('status').filter({ hasText: 'Stopped first' })).toContainText(/1 tab/)
  })

  await test.step('a stop that cannot save asks again', async () => {
    const registry = join(home, 'sessions.json')
    rmSync(registry)
    mkdirSync(registry)
    await yard.post('owners/second/pause')
    await button(row(dashboard, 'second'), 'Stop').click()
    await button(dialog, 'Stop session').click()
    await expect(dialog).toContainText('Stop second without saving?')
    await expect(dialog).not.toContainText('--force')
    await button(dialog, 'Cancel').click()
    expect(await statuses()).toEqual(['first stopped', 'second idle'])
    rmSync(registry, { recursive: true })
  })

  await test.step('a setting names the sessions that it would delete', async () => {
    await goTo(dashboard, 'Settings')
    const enterZero = async () => {
      await dashboard.getByLabel('Delete an unused profile after').fill('0')
      await dashboard.keyboard.press('Enter')
      await expect(dialog.getByRole('listitem')).toHaveText([/^first delete it with its logins/, /^Every session/])
    }
    await enterZero()
    await button(dialog, 'Cancel').click()
    await expect(dashboard.getByLabel('Delete an unused profile after')).toHaveValue('30')
    const config = join(home, 'config.json')
    expect(existsSync(config) ? readFileSync(config, 'utf8') : '').not.toContain('profileTtlDays')
    await enterZero()
    await confirm(dashboard, 'It cannot be undone', 'Save anyway')
    await expect.poll(statuses).toEqual(['second idle'])

    const { code, stderr } = await spawnCli(home, ['config', 'set', 'idleTtlHours', '0']).ended
    expect([code, stderr]).toEqual([0, expect.stringMatching(/second: stop it and delete it with its tabs and logins/)])
  })
})
