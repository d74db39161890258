// How the CLI and the tray reach a host. It loads little, since `tabyard mcp` starts with it.
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { json } from 'node:stream/consumers'
import { WebSocket } from 'ws'
import { Refusal, type ErrorBody } from '../../shared/refusal'
import { inHome } from '../system/home'
import { isAlive } from '../system/processes'
import { Unreachable } from '../system/rpc'
import { isForbidden, isHostOutside, SandboxError } from '../system/sandbox'
import { errorCode } from '../system/stored-file'
import { UsageError } from '../system/terminal'

/** `host.json`, which a host writes once it listens and removes when it ends. */
export interface HostFile {
  version: 1
  release: string
  url: string
  token: string
  pid: number
}

export function hostFilePath(home: string): string {
  return inHome(home, 'host.json')
}

const SOCKET = { handshakeTimeout: 60_000, perMessageDeflate: false, maxPayload: 0 }

/** Rejects with the Refusal of a handshake that the host turned down, and otherwise with `Unreachable`. */
function opened(ws: WebSocket): Promise<WebSocket> {
  return new Promise((resolve, reject) => {
    ws.on('open', () => resolve(ws))
    ws.on('error', (error: NodeJS.ErrnoException) =>
      reject(new Unreachable(error.message || error.code, { cause: error })),
    )
    ws.on('unexpected-response', (_, response) => {
      json(response)
        .then((body) => reject(refusalIn(body)))
        .catch(() => reject(new Unreachable(`it answers with HTTP ${response.statusCode}, and not as Tabyard does`)))
    })
  })
}

const refusalIn = (body: unknown): Refusal =>
  new Refusal((body as ErrorBody).error.code, (body as ErrorBody).error.message)

/** For a URL that has its own secret. It connects directly, whatever proxy the environment names. */
export const openSocket = (url: string): Promise<WebSocket> => opened(new WebSocket(url, SOCKET))

export class ControlClient {
  readonly url: string
  readonly token: string
  /** Unknown for a host elsewhere. */
  readonly release: string | undefined
  readonly pid: number

  constructor(host: Pick<HostFile, 'url' | 'token'> & Partial<HostFile>) {
    this.url = host.url
    this.token = host.token
    this.release = host.release
    this.pid = host.pid ?? 0
  }

  /** Throws the host's Refusal on an error status. */
  request<Result = unknown>(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Result> {
    return new Promise((resolve, reject) => {
      const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' }
      request(this.url + path, { method, headers, signal, agent: false }, (response) => {
        json(response)
          .then((answer) =>
            (response.statusCode ?? 500) < 400 ? resolve(answer as Result) : reject(refusalIn(answer)),
          )
          .catch(reject)
      })
        .on('error', reject)
        .end(body === undefined ? undefined : JSON.stringify(body))
    })
  }

  socketUrl(path: string): string {
    return this.url.replace(/^http/, 'ws') + path
  }

  socket(path: string): WebSocket {
    return new WebSocket(this.socketUrl(path), { ...SOCKET, headers: { authorization: `Bearer ${this.token}` } })
  }

  open(path: string): Promise<WebSocket> {
    return opened(this.socket(path))
  }

  /** The dashboard's address, with a one-time code that signs the page in. */
  async dashboardUrl(): Promise<string> {
    const { code } = await this.request<{ code: string }>('POST', '/api/codes')
    return `${this.url}/#code=${code}`
  }
}

/** Null unless its process lives: a killed host leaves its `host.json` behind. */
export function readHostFile(home: string): HostFile | null {
  try {
    const file = JSON.parse(readFileSync(hostFilePath(home), 'utf8')) as HostFile
    return isAlive(file.pid) || isHostOutside(home) ? file : null
  } catch {
    return null
  }
}

/** The home's host, if one runs and answers. Throws if a sandbox hides it. The token never goes to whatever took a dead host's port. */
export async function findHost(home: string): Promise<ControlClient | null> {
  const file = readHostFile(home)
  if (!file) return null
  const host = new ControlClient(file)
  return host.request('GET', '/api/host', undefined, AbortSignal.timeout(10_000)).then(
    () => host,
    (error: unknown) => {
      if (
        isForbidden(error) ||
        (isHostOutside(home) && /^E(CONNREFUSED|NETUNREACH|ADDRNOTAVAIL)$/.test(errorCode(error) ?? ''))
      )
        throw new SandboxError(`keeps it from Tabyard's host at ${file.url}`, error)
      return null
    },
  )
}

/** The host that `TABYARD_URL` names; null if that is unset. */
export function hostElsewhere(): ControlClient | null {
  const text = process.env.TABYARD_URL?.trim()
  if (!text) return null
  const full = text.includes('://') ? text : `http://${text}`
  if (!URL.canParse(full) || !/^(http|ws)s?:/i.test(full))
    throw new UsageError('TABYARD_URL is not a URL such as http://host.docker.internal:9988?token=<agent token>.')
  const { protocol, host, searchParams } = new URL(full)
  const token = searchParams.get('token') ?? process.env.TABYARD_TOKEN ?? ''
  return new ControlClient({ url: `${protocol.replace('ws', 'http')}//${host}`, token })
}
