// Opens the desktop app, or where that cannot run, serves the dashboard to a browser.
import { spawn } from 'node:child_process'
import { build, cli, ensureChrome, ensureDesktop, say, source } from './setup/index.mjs'

/** Runs it in the foreground, and ends as it does. */
function follow(command, args) {
  // Editors built on Electron pass this on to their terminals, and it would turn the app into plain Node.
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env
  const child = spawn(command, args, { stdio: 'inherit', env })
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal))
  child.on('exit', (code) => process.exit(code ?? 1))
}

async function serve(reason) {
  const { findHost } = await source('electron/client/control-client.ts')
  const { resolveHome } = await source('electron/system/home.ts')
  const running = await findHost(resolveHome())
  if (running) return say(`Tabyard is running already. Its dashboard: ${await running.dashboardUrl()}`)
  say(`The desktop app cannot open: ${reason}. Running \`tabyard serve\` instead.`)
  follow(process.execPath, [cli, 'serve', ...process.argv.slice(2)])
}

await build()
// Without a Chrome the dashboard, the extension and remote browsers still work.
await ensureChrome()
const { desktop, missing } = await ensureDesktop()
if (desktop) follow(desktop.command, desktop.args)
else await serve(missing)
