// The manual's snippets run, and its links lead somewhere.
import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from '../support/mcp'

const read = (path) => readFileSync(path, 'utf8')
const snippets = (path, language) =>
  [...read(path).matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(([, code]) => code)
const runModule = async (code) =>
  (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', code])).stdout

test('the README’s scripts and commands do what it says', async ({ yard, site, cli }) => {
  const here = (code) =>
    code.replace('localhost:9988', new URL(yard.url).host).replace('https://example.com', `${site.url}/example`)
  expect(await Promise.all(snippets('README.md', 'js').map((code) => runModule(here(code))))).toEqual([
    '/example\n',
    '/example\n',
  ])

  const lines = snippets('README.md', 'sh').flatMap((code) => code.split('\n').map((line) => line.replace(/ *#.*/, '')))
  const outputs = []
  for (const line of lines.filter((each) => each.startsWith('tabyard ')))
    outputs.push(await cli(...line.split(' ').slice(1)))
  expect(outputs).toMatchObject(
    [/\/example/, /^ws:/, /scratch/].map((pattern) => ({ code: 0, stdout: expect.stringMatching(pattern) })),
  )
})

test('the README’s MCP entry gives an agent a browser', async ({ yard, site, mcp }) => {
  const { command, args } = JSON.parse(snippets('README.md', 'json')[0]).mcpServers.playwright
  expect([command, args[0]]).toEqual([...Object.keys(JSON.parse(read('package.json')).bin), 'mcp'])
  await (await mcp(args.slice(1))).open(`${site.url}/agent`)
  expect((await yard.state()).tabs).toMatchObject([{ url: `${site.url}/agent` }])
})

test('the API page’s program starts and closes a host', async ({ home }) => {
  const [code] = snippets('docs/api.md', 'js')
  expect(await runModule(code.replace("'./yard'", JSON.stringify(home)))).toMatch(/^http:\/\/127\.0\.0\.1:\d+\n$/)
})

test('every link in the manual leads somewhere', () => {
  const anchors = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    'CHANGELOG.md',
    ...readdirSync('docs', { recursive: true })
      .filter((name) => name.endsWith('.md'))
      .map((name) => join('docs', name)),
  ]
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page
      return existsSync(path) && (!anchor || anchors(path).includes(anchor)) ? [] : [`${page}: ${link}`]
    }),
  )
  expect(broken).toEqual([])
})
