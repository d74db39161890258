import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { promisify } from 'node:util'

const ASK_WINDOWS = `[Console]::OutputEncoding = [Text.Encoding]::UTF8
(New-Object -ComObject Shell.Application).NameSpace('shell:Downloads').Self.Path`

async function namedFolder(env: NodeJS.ProcessEnv, userFolder: string): Promise<string> {
  if (process.platform === 'win32')
    return (
      await promisify(execFile)('powershell', ['-NoProfile', '-Command', ASK_WINDOWS], { windowsHide: true })
    ).stdout.trim()
  const text = await readFile(join(env.XDG_CONFIG_HOME || join(userFolder, '.config'), 'user-dirs.dirs'), 'utf8')
  const [, quoted = ''] = [...text.matchAll(/^\s*XDG_DOWNLOAD_DIR\s*=\s*"(.*)"/gm)].at(-1) ?? []
  return quoted.replace(/^\$HOME|\\(.)/g, (_, escaped?: string) => escaped ?? userFolder)
}

/** The folder that the system names for the person's downloads. */
export async function downloadsFolder(env = process.env, userFolder = homedir()): Promise<string> {
  const named = await namedFolder(env, userFolder).catch(() => '')
  // Naming the home folder is how XDG says that there is none.
  return isAbsolute(named) && resolve(named) !== resolve(userFolder) ? resolve(named) : join(userFolder, 'Downloads')
}
