// Cookies as other tools export them: a Netscape `cookies.txt`, or the JSON array of a browser extension.
import { z } from 'zod'
import type { Cookie } from './logins'

const LAST_SECOND = 253_402_300_799
const HTTP_ONLY = '#HttpOnly_'
const SAME_SITE: Record<string, Cookie['sameSite']> = {
  strict: 'Strict',
  lax: 'Lax',
  none: 'None',
  no_restriction: 'None',
}

const expirySeconds = z.number().max(LAST_SECOND, 'expected seconds since 1970, not milliseconds')

/** In CDP, a leading dot says that the cookie is also sent to subdomains. */
const domainOf = (domain: string, hasSubdomains: boolean): string =>
  (hasSubdomains ? '.' : '') + domain.replace(/^\./, '')

/** The shape of `chrome.cookies`, which extensions write. Puppeteer and Playwright write `expires`, and Selenium `expiry`. */
const exportedCookie = z
  .object({
    name: z.string(),
    value: z.string(),
    domain: z.string().min(1),
    hostOnly: z.boolean().optional(),
    path: z.string().default('/'),
    expirationDate: expirySeconds.nullish(),
    expires: expirySeconds.nullish(),
    expiry: expirySeconds.nullish(),
    session: z.boolean().optional(),
    httpOnly: z.boolean().default(false),
    secure: z.boolean().default(false),
    sameSite: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['strict', 'lax', 'none', 'no_restriction', 'unspecified', '']))
      .nullish(),
    _crHasCrossSiteAncestor: z.boolean().optional(),
    partitionKey: z
      .union([
        z.string().transform((topLevelSite) => ({ topLevelSite, hasCrossSiteAncestor: true })),
        z.object({ topLevelSite: z.string().optional(), hasCrossSiteAncestor: z.boolean().default(true) }),
      ])
      .nullish(),
  })
  .transform(
    ({
      hostOnly,
      expirationDate,
      expires,
      expiry,
      session,
      partitionKey,
      _crHasCrossSiteAncestor,
      ...cookie
    }): Cookie => {
      const sameSite = SAME_SITE[cookie.sameSite ?? '']
      const { topLevelSite, hasCrossSiteAncestor = true } = partitionKey ?? {}
      return {
        ...cookie,
        domain: hostOnly === undefined ? cookie.domain : domainOf(cookie.domain, !hostOnly),
        expires: session ? -1 : Math.max(expirationDate ?? expires ?? expiry ?? 0, 0) || -1,
        // Chrome drops a cookie that says "None" and is not secure.
        sameSite: sameSite === 'None' && !cookie.secure ? undefined : sameSite,
        partitionKey: topLevelSite
          ? { topLevelSite, hasCrossSiteAncestor: _crHasCrossSiteAncestor ?? hasCrossSiteAncestor }
          : undefined,
      }
    },
  )

export const exportedCookies = z.array(exportedCookie)

const flag = z
  .string()
  .trim()
  .toUpperCase()
  .pipe(z.enum(['TRUE', 'FALSE'], 'expected TRUE or FALSE'))
  .transform((text) => text === 'TRUE')

const netscapeFields = z.object({
  domain: z.string().regex(/^[\p{L}\p{N}_.:[\]-]+$/u, 'expected a host name'),
  subdomains: flag,
  path: z.string().trim().startsWith('/', 'expected a path that starts with /'),
  secure: flag,
  expiry: z
    .string()
    .trim()
    .regex(/^(-?\d+(\.\d+)?)?$/, 'expected seconds since 1970')
    .transform(Number)
    .pipe(expirySeconds),
})

/** An error names the line and the field, and never quotes the text, which may be a secret. */
export function parseNetscapeCookies(text: string): Cookie[] {
  return text.split(/\r\n?|\n/).flatMap((untrimmed, index) => {
    const line = untrimmed.trimStart()
    const httpOnly = line.startsWith(HTTP_ONLY)
    if (line === '' || (line.startsWith('#') && !httpOnly)) return []
    // An editor may have trimmed the tab before an empty value.
    const [domain, subdomains, path, secure, expiry, name, value = '', ...rest] = line
      .slice(httpOnly ? HTTP_ONLY.length : 0)
      .split('\t')
    if (name === undefined || rest.join('').trim() !== '')
      throw new Error(`line ${index + 1} does not have seven fields with tabs between them`)
    const { data, error } = netscapeFields.safeParse({ domain: domain?.trim(), subdomains, path, secure, expiry })
    if (!data) throw new Error(`line ${index + 1}, ${error.issues[0]?.path.join()}: ${error.issues[0]?.message}`)
    return {
      name: name.trim(),
      value: value.trim(),
      domain: domainOf(data.domain, data.subdomains),
      path: data.path,
      expires: data.expiry > 0 ? data.expiry : -1,
      httpOnly,
      secure: data.secure,
    }
  })
}
