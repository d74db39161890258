import { z } from 'zod'
import type { SiteRules } from './site-rules'

const wholeNumber = (min: number, max: number) => {
  const error = `expected a whole number from ${min} to ${max}`
  return z.number(error).int(error).min(min, error).max(max, error)
}
const DURATION = 'expected a number that is 0 or more, such as 2.5'
const duration = z.number(DURATION).min(0, DURATION)
/** A timer of over 2^31 ms, just under 25 days, would fire at once. */
const TIMEOUT = 'expected a time that is more than 0 and at most 24 days'
const timeoutMs = z
  .number(TIMEOUT)
  .positive(TIMEOUT)
  .max(24 * 86_400_000, TIMEOUT)
const text = z.string('expected text')
const flag = z.boolean('expected true or false')

const rgb = z
  .string()
  .refine(
    (text) => /^\d+, ?\d+, ?\d+$/.test(text) && text.split(',').every((part) => Number(part) <= 255),
    'expected true, false or "R,G,B" with each from 0 to 255',
  )
const PAIR = 'expected two numbers, such as "1280,800"'
const pair = z.union(
  [z.string().regex(/^\d+ ?[,x] ?\d+$/, PAIR), z.tuple([z.number().int().min(0), z.number().int().min(0)])],
  PAIR,
)

/** Chrome makes no smaller window, and no screen is larger than 8K. */
const windowSize = pair.refine((value) => {
  const [width = 0, height = 0] = pairOf(value)
  return width >= 300 && height >= 200 && width <= 7680 && height <= 4320
}, 'expected a size from 300,200 to 7680,4320')

/** A setting such as "1280,800" or "1280x800" as numbers. */
export function pairOf(value: string | [number, number]): number[] {
  return typeof value === 'string' ? value.split(/[,x]/).map(Number) : value
}

/** The settings of `config.json`. The Settings page and the reference show each one's description. */
export const settingsSchema = z.object({
  port: wholeNumber(0, 65535)
    .default(9988)
    .describe('Where agents connect, on 127.0.0.1 and ::1. Applies after a restart.'),
  defaultBrowser: text
    .min(1, "expected a browser's name")
    .default('shared')
    .describe("What a plain client reaches: shared, extension, extension:<key> or a remote's name."),
  idleTtlHours: duration
    .default(1)
    .describe(
      "How long a session that nobody uses keeps running. Its tabs and logins come back. An unused jar or an agent's unclaimed tab is closed then.",
    ),
  profileTtlDays: duration
    .default(30)
    .describe('How long a stopped session is kept unused. Then it is deleted, with its logins.'),
  restAfterSeconds: duration
    .default(60)
    .describe("An idle session's pages stop drawing until its next call. 0 is never."),
  parkAfterMinutes: duration
    .default(0)
    .describe("An idle session's Chrome stops, and its tabs come back at the next call. 0 is never."),
  defaultTemplate: text.optional().describe('The logins that a new session starts with.'),
  ownPorts: z
    .array(wholeNumber(1, 65535), 'expected a list of ports, such as [5173]')
    .max(20, 'expected at most 20 ports')
    .default([])
    .describe("Loopback ports, such as 5173, that in a session's browser reach the server of its own git worktree."),
  sourceProfile: text.optional().describe('The folder that templates are saved from by default.'),
  chrome: text
    .optional()
    .describe(
      "A Chrome executable, or a script that starts one. By default Playwright's newest Chromium, or else an installed Chrome, Chromium or Edge.",
    ),
  channel: z
    .enum(['chrome', 'chrome-beta', 'chrome-canary', 'msedge'], 'expected chrome, chrome-beta, chrome-canary or msedge')
    .optional()
    .describe('The installed browser to use when no path is set: chrome, chrome-beta, chrome-canary or msedge.'),
  headless: flag
    .optional()
    .describe('By default Chrome has windows where there is a display. The live view and taking over work either way.'),
  sandbox: flag.optional().describe("Chrome's own sandbox. On by default, except as root, where it cannot run."),
  profileTheme: z
    .union([z.boolean(), rgb], 'expected true, false or "R,G,B"')
    .default(true)
    .describe("true tints each session's windows in its colour, false none, and R,G,B all alike."),
  windowCascade: z
    .union([z.boolean(), wholeNumber(0, 10_000), pair], 'expected true, false or a step in pixels')
    .default(true)
    .describe("Offsets each session's window from the last: true (36 pixels), false, a step in pixels, or x,y."),
  windowSize: windowSize
    .optional()
    .describe('Width and height, such as 1440,900. By default a page is 1280 by 720, with a window or without.'),
  extraChromeArgs: z
    .array(text, 'expected a list of flags')
    .default([])
    .describe('More flags for every Chrome that starts from now on. On the Settings page, one a line.'),
  launchTimeoutMs: timeoutMs
    .min(1000, 'expected at least a second, since no Chrome starts sooner')
    .default(30_000)
    .describe('How long a Chrome may take to start. Raise it on a slow machine.'),
  maxBrowsers: z
    .int('expected a whole number')
    .min(1, 'expected 1 or more')
    .default(16)
    .describe("How many sessions' Chromes run at once. The unleased one that is idle longest stops to make room."),
  overflowRemote: text.optional().describe('The remote browser that new sessions run on when every Chrome is leased.'),
  requireToken: flag.default(false).describe('Agents on this machine need the agent token too.'),
  // Below Playwright's 30 s, so that an agent reads Tabyard's reason instead of a bare timeout.
  holdTimeoutMs: timeoutMs
    .default(25_000)
    .describe(
      'How long a command waits while you have its tab or have paused its agent. Once set, it also limits MCP calls and approvals.',
    ),
  /** By owner, with `*` for all. `system/site-rules-setting.ts` checks it, entry by entry. */
  siteRules: z.custom<SiteRules>().default({}).describe('Allowed and blocked hosts and what asks first, by owner.'),
  timelinePictures: flag
    .default(true)
    .describe("A picture of the page after each of an agent's steps, kept for a week."),
  startAtLogin: flag.default(false).describe('The desktop app starts in the tray at login, with no window.'),
})

export type Settings = z.infer<typeof settingsSchema>
export type SettingName = keyof Settings

/** `POST /api/site-rules` sets one owner's rule, or removes it where `rule` is null. */
export const siteRuleRequest = z.object({ owner: z.string(), rule: z.unknown() })

/** `GET /api/site-rules/check`. With no owner, only the rule for all agents applies. */
export const siteCheckQuery = z.object({ url: z.string(), owner: z.string().optional() })

/** Why a valid setting will not work as things are, such as a template that does not exist. */
export type SettingWarnings = Partial<Record<SettingName, string>>

/** `GET /api/settings`, and the answer to `PATCH /api/settings` `{name: value}`, where null restores the default. */
export interface CheckedSettings extends SettingsView {
  warnings: SettingWarnings
}

/** What was read from `config.json`. */
export interface SettingsView {
  settings: Settings
  /** What is wrong in the file; each such setting keeps its last good value. */
  problems: string[]
  /** The settings whose values in the file may have been lost to those problems. */
  unread: SettingName[]
  path: string
}
