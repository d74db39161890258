import { writeFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import type { Command } from 'commander'
import type { Inspection } from '../../shared/devtools'
import { messageOf, type ErrorBody } from '../../shared/refusal'
import { PICTURE_WARNING, reportFileName } from '../../shared/review'
import { route } from '../../shared/route'
import type { Summary, SummaryLine } from '../../shared/summary'
import type { ControlClient } from '../client/control-client'
import { loggedOwner } from '../client/logged-owner'
import { findTab } from '../client/lookup'
import { ensureHost, runningHost, stateOf } from '../client/reach-host'
import { say, warn } from '../system/terminal'
import { summaryMarkdown } from './summary-words'

async function download(host: ControlClient, path: string): Promise<Buffer> {
  const response = await fetch(host.url + path, { headers: { authorization: `Bearer ${host.token}` } })
  if (!response.ok) throw new Error(((await response.json()) as ErrorBody).error.message)
  return Buffer.from(await response.arrayBuffer())
}

function write(path: string, content: string | Buffer): void {
  try {
    writeFileSync(path, content, { mode: 0o600 })
  } catch (error) {
    throw new Error(`Cannot write the report: ${messageOf(error)}. Give --out a file in a folder that exists.`, {
      cause: error,
    })
  }
}

/** Each of these says whether the report has pictures. */
async function writeHtml(host: ControlClient, owner: string, path: string): Promise<boolean> {
  const page = await download(host, route`/api/owners/${owner}/report`)
  write(path, page)
  return page.includes('<img ')
}

/** The pictures of `proof.md` go beside it, as `proof-1.jpg` and so on. */
async function writeMarkdown(host: ControlClient, owner: string, path: string): Promise<boolean> {
  const [summary] = (await host.request<Summary>('GET', route`/api/summary?owner=${owner}&since=0`)).owners
  if (!summary) throw new Error(`The timeline of the last week has nothing to report of ${JSON.stringify(owner)}.`)
  const addresses = new Map<SummaryLine, string>()
  for (const line of summary.lines) {
    if (!line.picture) continue
    const name = `${basename(path).slice(0, -'.md'.length)}-${addresses.size + 1}.jpg`
    write(join(dirname(path), name), await download(host, route`/api/timeline/pictures/${line.picture.id}`))
    addresses.set(line, `<${encodeURIComponent(name)}>`)
  }
  write(
    path,
    summaryMarkdown(summary, (line) => addresses.get(line)),
  )
  return addresses.size > 0
}

async function report(given: string, { out }: { out?: string }): Promise<void> {
  const host = await ensureHost()
  const owner = await loggedOwner(host, given)
  const path = resolve(out ?? reportFileName(given))
  if (await (/\.md$/i.test(path) ? writeMarkdown : writeHtml)(host, owner, path)) warn(PICTURE_WARNING)
  say(path)
}

async function inspect(tab: string): Promise<void> {
  const host = await runningHost()
  const { id } = findTab(await stateOf(host), tab)
  const { url } = await host.request<Inspection>('POST', route`/api/tabs/${id}/inspect`)
  warn("Paste this in Chrome's address bar. It opens once, within 5 minutes.")
  say(url)
}

export function addReviewCommands(program: Command): void {
  program
    .command('report')
    .description("write an owner's steps and their pictures to one HTML file, and print its path")
    .argument('<owner>')
    .option(
      '--out <file>',
      'where to write it, by default tabyard-<owner>.html; a .md file gets the summary, with pictures beside it',
    )
    .action(report)
  program
    .command('inspect')
    .description("print a one-time address that opens Chrome's DevTools on a tab")
    .argument('<tab>')
    .action(inspect)
}
