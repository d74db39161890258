// `npm run docs` writes docs/reference/ from the definitions of commands, settings and routes.
// With `--check` it writes nothing, and fails if a page is stale. Either way it fails if something has no description.
import { readFileSync, writeFileSync } from 'node:fs'
import { format } from 'prettier'
import { createProgram } from '../electron/cli/program.ts'
import { settingsSchema } from '../shared/settings.ts'
import { commandsPage } from './docs/commands.mjs'
import { routesIn, routesPage, sourceFiles } from './docs/routes.mjs'
import { settingsPage } from './docs/settings.mjs'

const problems = []
const lacks = (what) => problems.push(`${what} has no description.`)
const routes = sourceFiles('electron').flatMap((path) => routesIn(path, readFileSync(path, 'utf8'), lacks))
const pages = {
  'docs/reference/commands.md': commandsPage(createProgram(), lacks),
  'docs/reference/settings.md': settingsPage(settingsSchema, lacks),
  'docs/reference/routes.md': routesPage(routes),
}

for (const [path, lines] of Object.entries(pages)) {
  const notice = '<!-- Written by `npm run docs`. Edit the definitions in the source, not this file. -->'
  const text = await format([notice, '', ...lines].join('\n'), { parser: 'markdown' })
  if (!process.argv.includes('--check')) writeFileSync(path, text)
  else if (readFileSync(path, 'utf8') !== text) problems.push(`${path} is stale. Run \`npm run docs\`.`)
}
for (const problem of problems) console.error(problem)
process.exit(problems.length > 0 ? 1 : 0)
