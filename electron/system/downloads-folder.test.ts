import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { downloadsFolder } from './downloads-folder'

test.skipIf(process.platform === 'win32').each([
  ['# XDG_DOWNLOAD_DIR="/old"\nXDG_DOWNLOAD_DIR="$HOME/Téléchargements"\n', '/home/ann/Téléchargements'],
  ['XDG_DOWNLOAD_DIR="/data/my \\"files\\""\r\n', '/data/my "files"'],
  ['XDG_DOWNLOAD_DIR="$HOME/"', '/home/ann/Downloads'],
  ['XDG_MUSIC_DIR="$HOME/Music"', '/home/ann/Downloads'],
  [null, '/home/ann/Downloads'],
])('with %j in user-dirs.dirs, downloads go to %s', async (text, folder) => {
  const config = tempFolder()
  if (text !== null) writeFileSync(join(config, 'user-dirs.dirs'), text)
  expect(await downloadsFolder({ XDG_CONFIG_HOME: config }, '/home/ann')).toBe(folder)
})
