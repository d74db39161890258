import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/mcp'

for (const flags of [[], ['--light']]) {
  test(`downloads work as under the bare server, also for a subagent (${flags[0] ?? 'own Chrome'})`, async ({
    yard,
    home,
    site,
    mcp,
  }) => {
    site.route('/report', (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename=r.csv' }).end('a,b'),
    )
    const page = site.page('<a href=/report>Get</a><input type=file>')
    const agent = await mcp(['--key', 'k', '--output-dir', join(home, 'workspace', 'out'), ...flags])
    await agent.open(page)
    const saved = join(home, 'workspace', 'saved.csv')
    const code = `async (page) => {
      const [download] = await Promise.all([page.waitForEvent('download'), page.click('a')])
      await download.saveAs(${JSON.stringify(saved)})
      await download.cancel()
      return download.failure()
    }`
    expect(await agent.call('browser_run_code_unsafe', { code })).toContain('### Result\nnull')
    expect(readFileSync(saved, 'utf8')).toBe('a,b')

    const helper = agent.as({ 'tabyard/agent': 'helper' })
    expect(await helper.open(`${site.url}/report`)).toMatch(/Download(ed|ing) file r\.csv/)
    const file = join(home, 'workspace', 'out', 'helper', 'r.csv')
    await expect(() => expect(readFileSync(file, 'utf8')).toBe('a,b')).toPass()
    await helper.open(page)
    await helper.call('browser_click', { element: 'the field', target: 'input' })
    await helper.call('browser_file_upload', { paths: [file] })
    expect(await helper.evaluate('document.querySelector("input").files[0].text()')).toBe('a,b')
    expect((await yard.state()).notices).toEqual([])
  })
}

test('a download that no agent asked for goes to the folder that the system names', async ({ home, site, serve }) => {
  test.skip(process.platform !== 'linux', 'Only Linux has user-dirs.dirs.')
  writeFileSync(join(home, 'user-dirs.dirs'), 'XDG_DOWNLOAD_DIR="$HOME/Téléchargements"\n')
  const host = await serve(undefined, { env: { HOME: home, XDG_CONFIG_HOME: home } })
  const client = await host.raw('a')
  const { sessionId } = await client.open(
    site.page(`<a download href="${site.file('/r.csv', 'text/csv', 'a,b')}">Get</a>`),
  )
  await client.evaluate('document.links[0].click()', sessionId)
  await expect(() => expect(readFileSync(join(home, 'Téléchargements', 'r.csv'), 'utf8')).toBe('a,b')).toPass()
})
