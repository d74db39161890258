// The limit for any relay through an extension: one tab's commands pass Node and `chrome.debugger`, and nothing looks at them.
import { spawn } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { WebSocketServer } from 'ws'

/* global chrome */
async function worker(url) {
  const { id: tabId } = (await chrome.windows.create({ url: 'about:blank' })).tabs[0]
  await chrome.debugger.attach({ tabId }, '1.3')
  const socket = new WebSocket(url)
  socket.onmessage = async ({ data }) => {
    const { id, method, params } = JSON.parse(data)
    socket.send(JSON.stringify({ id, result: await chrome.debugger.sendCommand({ tabId }, method, params) }))
  }
}

const [folder, program, ...args] = process.argv.slice(2)
const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () => {
  const url = `ws://127.0.0.1:${server.address().port}`
  const manifest = { manifest_version: 3, name: 'Bare', version: '1', permissions: ['debugger'] }
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify({ ...manifest, background: { service_worker: 'w.js' } }))
  writeFileSync(join(folder, 'w.js'), `(${worker})('${url}')`)
  const browser = spawn(program, [...args, '--remote-debugging-pipe', `--load-extension=${folder}`, 'about:blank'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  })
  process.stdin.on('end', () => browser.stdio[3].end()).resume()
  browser.on('exit', () => process.exit())
  server.once('connection', (extension) => {
    server.on('connection', (client) => {
      client.on('message', (data) => extension.send(data, { binary: false }))
      extension.on('message', (data) => client.send(data, { binary: false }))
    })
    console.log(url)
  })
})
