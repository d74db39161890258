import { expect, test } from 'vitest'
import { parseMcpFlags } from './flags'

const parse = (line) => parseMcpFlags(line.split(' '))

test('ours are taken out, and the rest keep their order and their values', () => {
  expect(parse('--caps pdf --key=a=b --init-script x.js y.js --light --headed --template work --port=1')).toMatchObject(
    {
      ...{ key: 'a=b', mode: 'light', headless: false, template: 'work', warnings: [] },
      rest: ['--caps', 'pdf', '--init-script', 'x.js', 'y.js', '--port=1'],
    },
  )
})

test.each(['--user-data-dir /a', '--user-data-dir', '--cdp-endpoint=ws://a'])(
  '%s is dropped with a warning, and takes no other flag with it',
  (dropped) =>
    expect(parse(`${dropped} --mobile`)).toMatchObject({ rest: ['--mobile'], warnings: [expect.any(String)] }),
)

test.each([
  ['--key --light', '--key needs a value'],
  ['--fresh=1', '--fresh takes no value'],
  ['--fresh --template a', '--template cannot be used with --fresh'],
  ['--key a --per-project', '--key cannot be used with --per-project'],
  ['--shared --template a', '--template cannot be used with --shared'],
])('%s is bad usage', (line, message) => expect(() => parse(line)).toThrow(message))
