import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { pipeline } from 'node:stream/promises'

const OUTSIDE = 'To run it outside the session, unset SELENIUM_REMOTE_URL.'

interface NewSession {
  capabilities?: { alwaysMatch?: { browserName?: string; 'goog:chromeOptions'?: { debuggerAddress?: string } } }
}

/**
 * Selenium's JavaScript client follows SELENIUM_REMOTE_URL as Playwright does, but it needs a real WebDriver.
 * Its requests go to a chromedriver that launches the stand-in for Chrome.
 */
export class WebDriverProxy {
  #driver: ChildProcess | undefined
  #port: Promise<number> | undefined

  constructor(private readonly standIn: string) {}

  async serve(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    const { method } = request
    const given = await text(request)
    const body = method === 'POST' && path === '/session' ? this.#withStandIn(given) : given
    const port = await (this.#port ??= this.#start())
    const forwarded = httpRequest({ host: '127.0.0.1', port, path, method, agent: false }).end(body)
    const [answer] = (await once(forwarded, 'response')) as [IncomingMessage]
    await pipeline(answer, response.writeHead(answer.statusCode ?? 500, { 'content-type': 'application/json' }))
  }

  close(): void {
    this.#driver?.kill()
  }

  #withStandIn(body: string): string {
    const { capabilities } = JSON.parse(body) as NewSession
    const { browserName = 'chrome', 'goog:chromeOptions': options } = capabilities?.alwaysMatch ?? {}
    if (browserName !== 'chrome')
      throw new Error(`Selenium asked for ${browserName}, and a session is Chrome. ${OUTSIDE}`)
    if (options?.debuggerAddress) return body
    const alwaysMatch = { ...capabilities?.alwaysMatch, 'goog:chromeOptions': { ...options, binary: this.standIn } }
    return JSON.stringify({ capabilities: { ...capabilities, alwaysMatch } })
  }

  #start(): Promise<number> {
    const driver = spawn('chromedriver', ['--port=0'], { stdio: ['ignore', 'pipe', 'ignore'] })
    this.#driver = driver
    return new Promise((resolve, reject) => {
      const fail = (): void => reject(new Error(`Selenium needs a chromedriver on the PATH that starts. ${OUTSIDE}`))
      driver.on('error', fail).on('exit', fail)
      createInterface(driver.stdout).on('line', (line) => {
        const [, port] = /successfully on port (\d+)/.exec(line) ?? []
        if (port) resolve(Number(port))
      })
    })
  }
}
