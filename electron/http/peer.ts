// Finds out whether the other end of a loopback connection is a process of this user's.
import { execFile } from 'node:child_process'
import { closeSync, openSync, readSync } from 'node:fs'
import { isIPv4, type Socket } from 'node:net'
import { endianness } from 'node:os'
import { promisify } from 'node:util'

const PROGRAM_MS = 10_000

/** Read again if the socket is missing: Linux can skip a line while other sockets come and go. */
const TABLE_READS = 3

/** A loopback connection. Its addresses are plain IPv4, or `::1`. */
export interface Ends {
  peer: { address: string; port: number }
  own: { address: string; port: number }
}

const run = async (program: string, args: string[]): Promise<string> =>
  (await promisify(execFile)(program, args, { timeout: PROGRAM_MS, windowsHide: true })).stdout

/** An end as Linux writes it: the address in 32-bit words of the machine's byte order, then the port. */
function linuxEnd({ address, port }: Ends['peer'], table: 'tcp' | 'tcp6'): string {
  const mapped = table === 'tcp' ? [] : [...Array<number>(10).fill(0), 255, 255]
  const bytes = Buffer.from(
    isIPv4(address) ? [...mapped, ...address.split('.').map(Number)] : [...Array<number>(15).fill(0), 1],
  )
  if (endianness() === 'LE') bytes.swap32()
  return `${bytes.toString('hex')}:${port.toString(16).padStart(4, '0')}`.toUpperCase()
}

/** Stops at the line, since the kernel walks its whole hash table to write the whole file. */
function findLine(path: string, text: string): string | undefined {
  const file = openSync(path, 'r')
  try {
    const buffer = Buffer.allocUnsafe(4096)
    for (let lines = '', length; (length = readSync(file, buffer)) > 0;) {
      lines = lines.slice(lines.lastIndexOf('\n') + 1) + buffer.toString('latin1', 0, length)
      const [start, end] = [lines.indexOf(text), lines.lastIndexOf('\n')]
      if (start >= 0 && start < end) return lines.slice(start, lines.indexOf('\n', start))
    }
    return undefined
  } finally {
    closeSync(file)
  }
}

export function linuxUid({ peer, own }: Ends, folder = '/proc/net'): number | undefined {
  // Java and others reach an IPv4 address from an IPv6 socket.
  const tables = isIPv4(peer.address) ? (['tcp', 'tcp6'] as const) : (['tcp6'] as const)
  for (let reads = 0; reads < TABLE_READS; reads++) {
    for (const table of tables) {
      const line = findLine(`${folder}/${table}`, ` ${linuxEnd(peer, table)} ${linuxEnd(own, table)} `)
      const [uid, , inode] = line?.trim().split(/\s+/).slice(6) ?? []
      // A socket that its process has closed has no inode, and is listed as root's.
      if (line) return inode === '0' ? undefined : Number(uid)
    }
  }
  return undefined
}

/** From the output of `lsof -Fun`: a line `u<uid>` for each process, then `n<from>-><to>` for each of its sockets. */
export function uidInLsof(output: string, { peer, own }: Ends): number | undefined {
  const [from, to] = [peer, own].map(({ address, port }) => `${isIPv4(address) ? address : `[${address}]`}:${port}`)
  const lines = output.split('\n')
  const at = lines.indexOf(`n${from}->${to}`)
  const uid = at < 0 ? undefined : lines.slice(0, at).findLast((line) => line.startsWith('u'))
  return uid === undefined ? undefined : Number(uid.slice(1))
}

async function isOwnOnWindows({ peer, own }: Ends): Promise<boolean> {
  const script = `$ErrorActionPreference = 'Stop'
    $socket = Get-NetTCPConnection -LocalAddress '${peer.address}' -LocalPort ${peer.port} -RemoteAddress '${own.address}' -RemotePort ${own.port}
    $process = Get-CimInstance Win32_Process -Filter ('ProcessId = ' + $socket.OwningProcess)
    $own = [Security.Principal.WindowsIdentity]::GetCurrent().User.Value
    (Invoke-CimMethod -InputObject $process -MethodName GetOwnerSid).Sid -in $own, 'S-1-5-18'`
  return (await run('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script])).trim() === 'True'
}

async function lookUp({
  remoteAddress = '',
  remotePort = 0,
  localAddress = '',
  localPort = 0,
}: Socket): Promise<boolean> {
  const end = (address: string, port: number): Ends['peer'] => ({ address: address.replace(/^::ffff:/, ''), port })
  const ends = { peer: end(remoteAddress, remotePort), own: end(localAddress, localPort) }
  if (![ends.peer, ends.own].every(({ address }) => /^(127\.[\d.]+|::1)$/.test(address))) return false
  if (process.platform === 'win32') return isOwnOnWindows(ends)
  const uid =
    process.platform === 'linux'
      ? linuxUid(ends)
      : uidInLsof(await run('/usr/sbin/lsof', ['-nP', '-w', '-Fun', `-iTCP:${remotePort}`]), ends)
  return uid !== undefined && (uid === 0 || uid === process.geteuid?.())
}

const answersBySocket = new WeakMap<Socket, Promise<boolean>>()

/** True for a loopback connection of this user's, or of root's. False also where the peer cannot be identified. */
export function isOwnUser(socket: Socket): Promise<boolean> {
  const answer = answersBySocket.get(socket) ?? lookUp(socket).catch(() => false)
  answersBySocket.set(socket, answer)
  return answer
}
