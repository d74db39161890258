// The limit for any MCP router in Node: it passes stdio to and from the server, its child, with no look at what passes.
import { spawn } from 'node:child_process'

const server = spawn(process.execPath, process.argv.slice(2), { stdio: ['pipe', 'pipe', 'inherit'] })
process.stdin.pipe(server.stdin)
server.stdout.pipe(process.stdout)
