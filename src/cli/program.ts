import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { packageFile } from '../package-files.js';
import { commandFirst, splitAtDashes } from './arguments.js';
import { COMMANDS } from './commands.js';
import { examplesText } from './define-command.js';
import { exitCodeFor } from './exit-codes.js';
import { printFailure } from './output/failure.js';
import { printJson } from './output/streams.js';
import { usageError } from './usage-error.js';

const EXAMPLES = [
  'gketest --sandbox deploy demo          # offline: no project, no login',
  'gketest deploy e2e --project my-project --location us-east1-b --nodes 3',
  'gketest kubectl e2e -- get nodes',
  'gketest destroy e2e',
];

export function createProgram(): Command {
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };
  const program = new Command('gketest')
    .description('Throwaway Google Kubernetes Engine clusters for CI jobs and developers.')
    .version(version, '-V, --version', "print gketest's version")
    .helpOption('-h, --help', 'show this help')
    .helpCommand('help [command]', "show a command's options and examples")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .configureHelp({ subcommandTerm: (command) => `${command.name()} ${operands(command)}`.trim() })
    .addHelpText(
      'after',
      `\nA command's options may come before or after its name.\n${examplesText(EXAMPLES)}`,
    );
  for (const register of COMMANDS) register(program);
  return program;
}

function operands(command: Command): string {
  return command.usage().replace(/\[options\] ?/, '');
}

/** Runs one command line, and leaves its outcome in `process.exitCode`. */
export async function runProgram(argv: string[]): Promise<void> {
  const program = createProgram();
  const { command, args } = commandFirst(program, argv);
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return;
    const error = thrown instanceof CommanderError ? usageError(thrown, command) : thrown;
    const failure = printFailure(error, { verbose: false });
    if (splitAtDashes(argv).own.includes('--json')) printJson({ error: failure });
    process.exitCode = exitCodeFor(failure.code);
  }
}
