// An X server of the test's own, and its pixels.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { startDisplay } from '../support/display'
import { test as base } from '../support/mcp'

export const test = base.extend({
  xvfb: async ({ home }, use) => {
    const { name, stop } = await startDisplay('1600x1000', ['-fbdir', home])
    /** The frame buffer is an XWD file: a header, a colour map, and rows of BGRX. */
    const pixel = (x, y) => {
      const image = readFileSync(join(home, 'Xvfb_screen0'))
      const start = image.readUInt32BE(0) + image.readUInt32BE(76) * 12 + y * image.readUInt32BE(48) + x * 4
      return [...image.subarray(start, start + 3)].reverse()
    }
    await use({ display: { DISPLAY: name }, pixel })
    await stop()
  },
})
