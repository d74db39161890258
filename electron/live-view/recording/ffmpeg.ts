import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Refusal } from '../../../shared/refusal'
import { playwrightBuilds } from '../../browsers/chrome/locate'

const PLAYWRIGHT_PROGRAM = { darwin: 'ffmpeg-mac', win32: 'ffmpeg-win64.exe' }[process.platform as string]
/** An app started from the Dock has none of these on its PATH. */
const USUAL_PLACES = ['/opt/homebrew/bin/ffmpeg', '/usr/local/bin/ffmpeg']

export interface Ffmpeg {
  program: string
  /** VP8 where there is a choice, as it takes less of the processor that agents need. */
  encoder: 'libvpx' | 'libvpx-vp9'
}

async function inspect(program: string, env: NodeJS.ProcessEnv): Promise<Ffmpeg | undefined> {
  const list = (what: string): Promise<string> =>
    promisify(execFile)(program, ['-hide_banner', what], { env, windowsHide: true, timeout: 20_000 }).then(
      ({ stdout }) => stdout,
      () => '',
    )
  const [encoders, demuxers] = await Promise.all([list('-encoders'), list('-demuxers')])
  const encoder = (['libvpx', 'libvpx-vp9'] as const).find((name) => encoders.includes(` ${name} `))
  return encoder && demuxers.includes('matroska') ? { program, encoder } : undefined
}

/** The first ffmpeg that can write WebM: the one on the PATH, or else Playwright's own. */
export async function findFfmpeg(env = process.env, usualPlaces = USUAL_PLACES): Promise<Ffmpeg> {
  const downloaded = playwrightBuilds('ffmpeg', env).map((build) => join(build, PLAYWRIGHT_PROGRAM ?? 'ffmpeg-linux'))
  for (const program of ['ffmpeg', ...downloaded, ...usualPlaces]) {
    const ffmpeg = await inspect(program, env)
    if (ffmpeg) return ffmpeg
  }
  throw new Refusal(
    'unavailable',
    'Recording needs an ffmpeg with libvpx, and none was found. Run `npx playwright-core install ffmpeg`, or install ffmpeg with your package manager.',
  )
}
