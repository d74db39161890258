#!/usr/bin/env node
const args = process.argv.slice(2)
const wantsHelp = args.includes('--help') || args.includes('-h')

// An agent waits for `mcp` at each start and for `hook` at each tool call, so those two load none of the other commands.
if (args[0] === 'mcp' && !wantsHelp) void import('../mcp/run').then(({ runMcp }) => runMcp(args.slice(1)))
else if (args[0] === 'hook' && !wantsHelp) void import('../mcp/hook').then(({ runHook }) => runHook(args.slice(1)))
// Nor does the stand-in for Chrome, which each launch under `tabyard run` waits for.
else if (args[0] === '--as-chrome') void import('../run/stand-in').then(({ runStandIn }) => runStandIn(args.slice(1)))
else if (args[0] === '--as-firefox')
  void import('../browsers/playwright/firefox-stand-in').then(({ runFirefoxStandIn }) =>
    runFirefoxStandIn(args.slice(1)),
  )
else void import('./program').then(({ runProgram }) => runProgram(args))
