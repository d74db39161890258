import { Option, type Command } from 'commander'

export interface WindowFlags {
  headless?: boolean
  headed?: boolean
}

export function withWindowFlags(command: Command): Command {
  return command
    .addOption(new Option('--headless', 'run Chrome without windows').conflicts('headed'))
    .option('--headed', 'run Chrome with windows')
}

export function wantsHeadless({ headless, headed }: WindowFlags): boolean | undefined {
  return headed ? false : headless
}
