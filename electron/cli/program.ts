import { Command, CommanderError } from 'commander'
import { addExtensionCommands } from '../browsers/extension/commands'
import { addBrowserCommands } from '../browsers/remote/commands'
import { addHostCommands } from '../host/commands'
import { addInstallCommands } from '../install/commands'
import { addDoctorCommand } from '../install/doctor-commands'
import { addRecordCommands } from '../live-view/recording/commands'
import { addShareLoginCommand } from '../logins/sharing/commands'
import { addTemplateCommands } from '../logins/templates/commands'
import { addOwnerCommands } from '../person/owner-commands'
import { addSteeringCommands } from '../person/steering-commands'
import { addTabCommands } from '../person/tab-commands'
import { addSessionCommands } from '../sessions/commands'
import { addConfigCommands } from '../settings/commands'
import { release } from '../system/package'
import { fail, UsageError } from '../system/terminal'
import { addLogCommands } from '../timeline/commands'
import { addReviewCommands } from '../timeline/review-commands'

const GROUPS: [heading: string, adders: ((program: Command) => void)[]][] = [
  ['Host:', [addHostCommands]],
  ['Sessions:', [addSessionCommands, addTemplateCommands, addShareLoginCommand]],
  [
    'Tabs and agents:',
    [addTabCommands, addOwnerCommands, addSteeringCommands, addLogCommands, addReviewCommands, addRecordCommands],
  ],
  ['Browsers:', [addExtensionCommands, addBrowserCommands]],
  ['Set-up:', [addConfigCommands, addInstallCommands, addDoctorCommand]],
]

export function createProgram(): Command {
  const program = new Command('tabyard')
    .description('Many browser agents on one machine. With no command, opens the desktop app.')
    .version(release)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage.')
    .exitOverride()
  for (const [heading, adders] of GROUPS) {
    program.commandsGroup(heading)
    for (const add of adders) add(program)
  }
  return program
}

/** Sets the exit code: 0 on success, 1 on failure, 2 on bad usage. */
export async function runProgram(args: string[]): Promise<void> {
  // A pipe's reader, such as `head`, may close it before the output ends.
  process.stdout.on('error', () => process.exit())
  try {
    if (args.length === 0) await (await import('../host/serve')).openApp()
    else await createProgram().parseAsync(args, { from: 'user' })
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : UsageError.exitCode
    else fail(error)
  }
}
