import type { Command, Option } from 'commander';
import { GketestError } from '../errors.js';
import { splitAtDashes } from './arguments.js';
import { addExamples } from './help.js';
import { commonOptions, type Flags } from './options.js';
import { type CliSession, runSession, type SessionSettings } from './session.js';

interface Help {
  /** The name and operands in commander's form, such as `resize [name]`. */
  usage: string;
  summary: string;
  /** A longer text for the command's own help. */
  description?: string;
  examples: string[];
}

export interface CommandDefinition<F extends Flags> extends Help, SessionSettings {
  /** Only those that the command obeys: any other is refused. --sandbox, --quiet and --verbose are added. */
  options: Option[];
  /** Names what follows `--`, for a command that runs another program. It arrives as `session.passed`. */
  passes?: string;
  action: (session: CliSession<F>, ...operands: string[]) => Promise<void>;
}

/** Adds a command that only holds others, such as `node`. */
export function defineGroup(parent: Command, { usage, summary, description, examples }: Help): Command {
  const command = parent
    .command(usage)
    .summary(summary)
    .description(description ?? `${summary.replace(/^./, (first) => first.toUpperCase())}.`);
  return addExamples(command, examples);
}

/** Adds a command. Its action reports through the session and throws on failure. */
export function defineCommand<F extends Flags>(parent: Command, definition: CommandDefinition<F>): Command {
  const command = defineGroup(parent, definition);
  for (const option of [...definition.options, ...commonOptions()]) command.addOption(option);
  const { passes } = definition;
  if (passes) command.usage(`${command.usage()} -- <${passes}...>`).allowExcessArguments();

  return command.action(async () => {
    const passed = passes ? splitAtDashes(process.argv).passed : [];
    const operands = command.args.slice(0, command.args.length - passed.length);
    const hint = `For example: ${definition.examples[0]}`;
    if (passes && (passed.length === 0 || operands.length > command.registeredArguments.length)) {
      throw new GketestError('bad-input', `gketest ${command.name()} needs its ${passes} after --.`, {
        hint,
      });
    }
    // An unset shell variable must not make a command fall back to the config's cluster.
    if (operands.some((operand) => operand.trim() === '')) {
      throw new GketestError('bad-input', `An argument of gketest ${command.name()} is empty.`, { hint });
    }
    await runSession(command.opts() as F, passed, definition, (session) =>
      definition.action(session, ...operands),
    );
  });
}
