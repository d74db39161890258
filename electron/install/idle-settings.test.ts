import { PassThrough } from 'node:stream'
import { afterEach, expect, test, vi } from 'vitest'
import { tempFolder } from '../../e2e/support/temp-folder'
import { Questions } from '../system/questions'
import { readSettings, writeSettings } from '../system/settings-file'
import { offerIdleSettings } from './idle-settings'

afterEach(() => vi.restoreAllMocks())

test.each([
  ['Enter', '\n', {}, [60, 30]],
  ['a no', 'n\n', {}, [60, 0]],
  ['the end of the input', '', {}, [60, 0]],
  ['Enter, where parking was turned off before', '\n', { parkAfterMinutes: 0 }, [60, 0]],
])('the offer of parking, answered with %s', async (_, input, chosen, expected) => {
  const home = tempFolder()
  writeSettings(home, chosen)
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(new PassThrough().end(input))
  vi.spyOn(process.stdout, 'write').mockReturnValue(true)
  await offerIdleSettings(home, new Questions(false))
  const { restAfterSeconds, parkAfterMinutes } = readSettings(home).settings
  expect([restAfterSeconds, parkAfterMinutes]).toEqual(expected)
})
