// What pointing gives on a page with no framework. frameworks.vite.ts has the sources.
import { chromium } from 'playwright-core'
import { findChrome } from '../../electron/browsers/chrome/locate'
import { expect, test } from '../support/fixtures'
import { tabIdOf } from '../support/yard'

const shadow = (html) => `<template shadowrootmode="open">${html}</template>`
const inner = `<x-b>${shadow('<button id="go">b</button>')}</x-b>`
const card = `<x-a>${shadow(`<button id="go">b</button><p><button>b</button></p>${inner}<slot></slot>`)}<button>b</button></x-a>`

test('a selector through shadow trees matches one element', async ({ yard, site }) => {
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  await page.goto(site.page(`<button id="go">b</button>${card}${card}`))
  const [tab, size] = [await tabIdOf(page), await page.evaluate(() => [innerWidth, innerHeight])]
  const buttons = await page.getByRole('button').all()
  expect(buttons).toHaveLength(9)
  for (const button of buttons) {
    const box = await button.boundingBox()
    const { element } = await yard.post(`tabs/${tab}/point`, { x: (box.x + 8) / size[0], y: (box.y + 8) / size[1] })
    expect(element).toMatchObject({ url: page.url(), source: null })
    expect(await page.locator(element.selector).boundingBox(), element.selector).toEqual(box)
  }
})

test('the view drops an element at a reload, and offers to copy a message that waits', async ({ yard, site }, info) => {
  const page = await (await yard.playwright('a')).contexts()[0].newPage()
  await page.goto(
    site.page('<title>Shop</title><button id="pay" style="position:fixed;inset:0;width:100%">Pay</button>'),
  )
  const browser = await chromium.launch({ executablePath: findChrome({}) })
  try {
    const dashboard = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] })
    const button = (name) => dashboard.getByRole('button', { name, exact: true })
    await dashboard.goto(await yard.control.dashboardUrl())
    await button('Open Shop').click()
    const point = async () => {
      await button('Point').click()
      await dashboard.locator('.marks').click()
      await expect(button('Remove the element')).toBeVisible()
    }
    await point()
    await page.reload()
    await expect(button('Remove the element')).toBeHidden()
    await point()
    await dashboard.getByLabel('Note for the agent').fill('Make it green')
    await button('Send').click()
    await expect(dashboard.getByText("Waits for the agent's next step")).toBeVisible()
    await dashboard.screenshot({ path: info.outputPath('waits.png') })
    await button('Copy it, to paste into the chat').click()
    await expect
      .poll(() => dashboard.evaluate(() => navigator.clipboard.readText()))
      .toMatch(/^Make it green\n\nI pointed at this element.*"selector":"#pay","url":"http/)
  } finally {
    await browser.close()
  }
})
