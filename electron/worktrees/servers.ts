// Which processes listen on loopback, and the git worktree that each one runs in.
import { connect, type Socket } from 'node:net'
import { basename, relative } from 'node:path'
import { worktreeAt, type Worktree } from '../system/git'
import { commandOf, folderOf } from '../system/processes'
import { bindingsOf, pidsByPort } from './ports'

export interface Server {
  port: number
  /** The loopback addresses at which it may answer. */
  hosts: string[]
  pid: number
  /** Such as `vite`: for an interpreter, its script. */
  program: string
  worktree: Worktree | null
  /** Its working folder, from its worktree's root. */
  folder: string
}

export const LOOPBACK = ['127.0.0.1', '::1']

const HOSTS_BY_BINDING: Record<string, string[]> = {
  '127.0.0.1': ['127.0.0.1'],
  '0.0.0.0': ['127.0.0.1'],
  '::1': ['::1'],
  '*': ['::1', '127.0.0.1'],
}
const INTERPRETER = /^(node|nodejs|bun|deno|python|ruby|php|perl|java|dotnet)[\d.]*$/i
/** These pass a port on to a container or another machine, from whatever folder they were started in. */
const PORT_FORWARDER = /^(docker|com\.docker|podman|rootless|pasta|slirp4netns|gvproxy|kubectl|ssh$)/
/** Agent programs, browsers and Tabyard's commands listen too, and in the worktree's folder. */
const NO_DEV_SERVER = /^(tabyard|claude|codex|gemini|opencode|code|cursor|chrom(e|ium).*|firefox.*|agent-browser.*)$/i

export function programOf([executable = '', ...args]: string[]): string {
  // A process that sets its title has all of it in its first word.
  const name = args.length > 0 ? basename(executable) : basename(executable.split(' ')[0] ?? '')
  const at = args.findIndex((word) => !word.startsWith('-') && word !== 'run')
  const script = args[at]
  if (!INTERPRETER.test(name) || script === undefined || /^-(e|c|p|-eval)$/.test(args[at - 1] ?? '')) return name
  return /out[\\/]main[\\/]cli\.js$/.test(script) ? 'tabyard' : basename(script).replace(/\.([cm]?[jt]s|py|rb)$/, '')
}

async function placeOf(pid: number): Promise<Pick<Server, 'program' | 'worktree' | 'folder'>> {
  const [command, folder] = await Promise.all([commandOf(pid), folderOf(pid)])
  const program = programOf(command)
  const isServer = pid !== process.pid && !PORT_FORWARDER.test(program) && !NO_DEV_SERVER.test(program)
  const worktree = folder && isServer ? worktreeAt(folder) : null
  return { program, worktree, folder: worktree && folder ? relative(worktree.root, folder) : '' }
}

/** A connection to the first of the addresses that takes one. */
export async function dial(port: number, hosts: string[]): Promise<Socket | null> {
  for (const host of hosts) {
    const socket = await new Promise<Socket | null>((resolve) => {
      const trying = connect({ port, host, allowHalfOpen: true, noDelay: true }, () => resolve(trying))
      trying.on('error', () => resolve(null))
    })
    if (socket) return socket
  }
  return null
}

export async function isAnswering(port: number, hosts = LOOPBACK): Promise<boolean> {
  return Boolean((await dial(port, hosts))?.destroy())
}

/** Several processes can have one port, each on its own address. */
export async function serversOn(port: number): Promise<Server[]> {
  const bindings = await bindingsOf(port)
  const reachable = bindings.filter(({ host }) => Object.hasOwn(HOSTS_BY_BINDING, host))
  const describe = async (pid: number): Promise<Server> => {
    const hosts = reachable.flatMap((binding) => (binding.pid === pid && HOSTS_BY_BINDING[binding.host]) || [])
    return { port, pid, hosts: [...new Set(hosts)], ...(await placeOf(pid)) }
  }
  return Promise.all([...new Set(reachable.map(({ pid }) => pid))].map(describe))
}

/** A worktree's servers, by port. Rejects where the system's ports cannot be listed. */
export async function serversOf({ root }: Worktree): Promise<Server[]> {
  const ofPort = async ([port, pid]: [number, number]): Promise<Server[]> => {
    if ((await placeOf(pid)).worktree?.root !== root) return []
    const server = (await serversOn(port)).find((each) => each.pid === pid)
    return server && (await isAnswering(port, server.hosts)) ? [server] : []
  }
  const servers = await Promise.all([...(await pidsByPort())].map(ofPort))
  return servers.flat().sort((a, b) => a.port - b.port)
}
