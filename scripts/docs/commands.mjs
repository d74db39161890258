// The reference of commands, from commander's definitions.

/** Help is plain text, where `<name>` is no tag. Code spans are left as they are. */
const sentence = (text) => `${text.replace(/(`[^`]*`)|</g, (all, code) => code ?? '\\<')}.`

function linesOf(command, parents, lacks) {
  const help = command.createHelp()
  const name = `${parents} ${command.name()}`
  const args = command.registeredArguments.map((each) => {
    const word = `${each.name()}${each.variadic ? '...' : ''}`
    return each.required ? `<${word}>` : `[${word}]`
  })
  const entry = (indent, term, description, what) => {
    if (!description) lacks(what)
    return `${indent}- \`${term}\`: ${sentence(description)}`
  }
  return [
    entry('', [name, ...args].join(' '), command.description(), `The command \`${name}\``),
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((each) => entry('  ', each.name(), each.description)),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((each) =>
        entry('  ', each.flags, each.description && help.optionDescription(each), `\`${name} ${each.long}\``),
      ),
    ...subcommandsOf(command).flatMap((each) => linesOf(each, name, lacks)),
  ]
}

const subcommandsOf = (command) =>
  command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => each.name() !== 'help')

export function commandsPage(program, lacks) {
  const commands = subcommandsOf(program)
  return [
    '# Commands',
    '',
    '`tabyard` alone opens the desktop app, or serves the dashboard where it cannot. Every other command runs on plain Node.',
    '',
    '- `--help` works on every command. The exit status is 0 on success, 1 on failure and 2 on bad usage.',
    '- Name a session by its key, its name or the start of its key, and a tab by the start of its id. If several match, the command lists them.',
    '  Only `--key` and `cdp --ensure` take a key literally.',
    '- Commands for sessions and templates start a host if none runs: the app in the tray where possible, or else a detached `serve`.',
    ...[...new Set(commands.map((each) => each.helpGroup()))].flatMap((group) => [
      '',
      `## ${group.replace(/:$/, '')}`,
      '',
      ...commands.filter((each) => each.helpGroup() === group).flatMap((each) => linesOf(each, program.name(), lacks)),
    ]),
  ]
}
