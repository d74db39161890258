import { expect, test } from 'vitest'
import { choose } from './choice'
import { programOf } from './servers'

const server = (port, program, more = {}) => ({ port, program, pid: port, folder: '', ...more })
const vite = server(5173, 'vite')

test.each([
  ['the same program', [server(3000, 'api'), server(5174, 'vite')], vite, [5174]],
  ['its only server', [server(3000, 'next-server')], vite, [3000]],
  ['none', [], vite, []],
  ['several of that program', [server(5174, 'vite'), server(5175, 'vite'), server(80, 'api')], vite, [5174, 5175]],
  ['several, with nothing to compare', [server(3000, 'api'), server(5174, 'vite')], undefined, [3000, 5174]],
  ['the same package of a monorepo', [server(5174, 'vite', { folder: 'admin' }), server(5175, 'vite')], vite, [5175]],
  ["not its server's debugger", [server(5174, 'vite'), server(9229, 'vite', { pid: 5174 })], vite, [5174]],
])('5173 stands for %s', (_, servers, like, ports) => {
  expect(choose(5173, servers, like).own.map(({ port }) => port)).toEqual(ports)
})

test.each([
  [['/usr/bin/node', '/a/node_modules/.bin/vite', '--port', '1'], 'vite'],
  [['node', '--inspect', '/b/node_modules/vite/bin/vite.js'], 'vite'],
  [['next-server (v15.1.0)'], 'next-server'],
  [['python3.12', '-m', 'http.server'], 'http.server'],
  [['deno', 'run', '-A', 'main.ts'], 'main'],
  [['node', '-e', 'listen("a secret")'], 'node'],
  [['node', '/opt/tabyard/out/main/cli.js', 'run'], 'tabyard'],
  [['/tmp/go-build/shop', 'serve'], 'shop'],
])('%j runs %s', (command, program) => expect(programOf(command)).toBe(program))
