// Facts about other processes of this machine.
import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { readFile, readlink, stat } from 'node:fs/promises'
import { promisify } from 'node:util'
import { errorCode } from './stored-file'

/** EPERM means that it exists, and that another user or a sandbox keeps it out of reach. */
export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0)
  } catch (error) {
    return errorCode(error) === 'EPERM'
  }
}

/** The fields of `/proc/<pid>/stat` from the third on; the second, the program's name, may hold anything. */
function statOf(pid: number): string[] | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  } catch {
    return null
  }
}

function askPs(field: string, pid: number): Promise<string | null> {
  if (process.platform === 'win32') return Promise.resolve(null)
  const options = { env: { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' } }
  return new Promise((resolve) =>
    execFile('ps', ['-ww', '-o', `${field}=`, '-p', String(pid)], options, (error, text) =>
      resolve(error ? null : text.trim()),
    ),
  )
}

/** When the process started, which a later one with its pid does not share. Null if it has exited, and on Windows. */
export async function stampOf(pid: number): Promise<string | null> {
  if (process.platform !== 'linux') return askPs('lstart', pid)
  const stat = statOf(pid)
  return stat && stat[0] !== 'Z' ? (stat[19] ?? null) : null
}

/** Its command line. Empty if it has exited, and on Windows. On macOS a word with a space in it comes apart. */
export async function commandOf(pid: number): Promise<string[]> {
  if (process.platform !== 'linux') return (await askPs('command', pid))?.split(' ') ?? []
  return (await readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')).split('\0').filter(Boolean)
}

/** Its working folder. Null for another user's process, for a folder that only a container has, and on Windows. */
export async function folderOf(pid: number): Promise<string | null> {
  try {
    if (process.platform !== 'linux') {
      const { stdout } = await promisify(execFile)('/usr/sbin/lsof', ['-a', '-p', String(pid), '-d', 'cwd', '-Fn'])
      return /^n(\/.*)/m.exec(stdout)?.[1] ?? null
    }
    const path = await readlink(`/proc/${pid}/cwd`)
    const [its, ours] = await Promise.all([stat(`/proc/${pid}/cwd`), stat(path)])
    return its.dev === ours.dev && its.ino === ours.ino ? path : null
  } catch {
    return null
  }
}

/** This process's parent, its parent, and so on, short of init. On Windows only the first. */
export async function ancestors(): Promise<number[]> {
  const pids: number[] = []
  for (let pid = process.ppid; pid > 1 && !pids.includes(pid);) {
    pids.push(pid)
    pid = Number(process.platform === 'linux' ? statOf(pid)?.[1] : await askPs('ppid', pid))
  }
  return pids
}
