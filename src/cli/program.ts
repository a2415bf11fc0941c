import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { packageFile } from '../package-files.js';
import { commandFirst, splitAtDashes } from './arguments.js';
import { COMMANDS } from './commands.js';
import { exitCodeFor } from './exit-codes.js';
import { addExamples, HELP_FORMAT } from './help.js';
import { printFailure } from './output/failure.js';
import { printJson } from './output/streams.js';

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
    .configureHelp(HELP_FORMAT);
  addExamples(program, EXAMPLES, "A command's options may come before or after its name.");
  for (const register of COMMANDS) register(program);
  return program;
}

/** Runs one command line, and leaves its outcome in `process.exitCode`. */
export async function runProgram(argv: string[]): Promise<void> {
  const program = createProgram();
  const { command, args } = commandFirst(program, argv);
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return;
    const { usageError } = await import('./usage-error.js');
    const error = thrown instanceof CommanderError ? usageError(thrown, command, args) : thrown;
    const failure = printFailure(error, { verbose: false });
    if (splitAtDashes(argv).own.includes('--json')) printJson({ error: failure });
    process.exitCode = exitCodeFor(failure.code);
  }
}
