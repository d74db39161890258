// An X server of the test's own, and its pixels.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test as base } from '../support/mcp'

export const test = base.extend({
  xvfb: async ({ home }, use) => {
    const args = ['-noreset', '-displayfd', '1', '-screen', '0', '1600x1000x24', '-fbdir', home, '-nolisten', 'tcp']
    const server = spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'ignore'] })
    const [number] = await once(server.stdout, 'data')
    /** The frame buffer is an XWD file: a header, a colour map, and rows of BGRX. */
    const pixel = (x, y) => {
      const image = readFileSync(join(home, 'Xvfb_screen0'))
      const start = image.readUInt32BE(0) + image.readUInt32BE(76) * 12 + y * image.readUInt32BE(48) + x * 4
      return [...image.subarray(start, start + 3)].reverse()
    }
    await use({ display: { DISPLAY: `:${String(number).trim()}` }, pixel })
    server.kill()
    await once(server, 'exit')
  },
})
