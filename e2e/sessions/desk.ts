// A desktop with a window manager, and a person at work on it.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect } from '../support/fixtures'
import { test as base } from './xvfb'

export const test = base.extend({
  /** The person's desktop, on which they are typing in a window named "editor". */
  desk: async ({ xvfb, home }, use) => {
    const env = { ...process.env, ...xvfb.display, HOME: home }
    const run = (program, ...args) => {
      try {
        return execFileSync(program, args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).trim()
      } catch {
        return ''
      }
    }
    const xdotool = (...args) => run('xdotool', ...args)
    const focused = () => xdotool('getactivewindow', 'getwindowname')
    const programs = [spawn('openbox', ['--startup', 'echo ready'], { env, stdio: ['ignore', 'pipe', 'ignore'] })]
    await once(programs[0].stdout, 'data')
    programs.push(spawn('xev', ['-name', 'editor', '-geometry', '100x60+0+0'], { env, stdio: 'ignore' }))
    await expect.poll(focused).toBe('editor')
    const ids = (property) => run('xprop', '-root', property).match(/0x\w+/g) ?? []
    /** The titles of the windows on the screen, and of those in the task bar, from the back to the front. */
    const titles = (unless) =>
      ids('_NET_CLIENT_LIST_STACKING')
        .filter((id) => !run('xprop', '-id', id, '_NET_WM_STATE').includes(unless))
        .map((id) => xdotool('getwindowname', id))
    const goToEditor = () => xdotool('search', '--name', '^editor$', 'windowactivate', '--sync')
    await use({
      run,
      goToEditor,
      onScreen: () => titles('HIDDEN'),
      inTaskBar: () => titles('SKIP_TASKBAR'),
      xdotool,
      focused,
      windows: () => xdotool('search', '--onlyvisible', '--class', 'chrom'),
    })
    for (const program of programs) program.kill()
  },
})
