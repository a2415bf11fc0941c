import type { Command, CommanderError } from 'commander';
import { GketestError } from '../errors.js';
import { findOption } from './arguments.js';
import { commandAdvice, optionAdvice } from './other-tools.js';

function lineage(command: Command): Command[] {
  return command.parent ? [...lineage(command.parent), command] : [command];
}

function foreignOption(command: Command, args: string[], name: string): string | undefined {
  const known = command.options.flatMap(({ long, short }) => [long, short]);
  const flags = args.map((word) => word.replace(/=.*/s, '')).filter((word) => !known.includes(word));
  return flags.find((flag) => optionAdvice(flag, command, name));
}

/** Words commander's complaint as gketest's own errors are worded. */
export function usageError(error: CommanderError, command: Command, args: string[]): GketestError {
  const path = lineage(command);
  const name = path.map((each) => each.name()).join(' ');
  const seeHelp = `See ${name} --help.`;
  const refuse = (message: string, hint: string = seeHelp): GketestError =>
    new GketestError('bad-input', message, { hint });
  if (error.code === 'commander.help') return refuse(`${name} needs a command.`);

  // A missing option is reported first, but is most often one that was given under another tool's name.
  const habit = error.code === 'commander.missingMandatoryOptionValue' && foreignOption(command, args, name);
  const [complaint = '', suggestion] = error.message
    .replace(/^error: /, '')
    .split(/\n\((Did you mean .*)\)$/);
  const flag = habit || /^unknown option '([^=']*)/.exec(complaint)?.[1];
  if (flag !== undefined) {
    const message = `${name} has no option ${flag}.`;
    const advice = optionAdvice(flag, command, name);
    if (advice) return refuse(message, advice);
    const passes = command.usage().includes(' -- ');
    const hint = passes ? `The other program's arguments go after --. ${seeHelp}` : seeHelp;
    if (findOption(path[0] ?? command, flag)) return refuse(`${flag} does not apply to ${name}.`, hint);
    return refuse(message, suggestion ? `${suggestion} ${hint}` : hint);
  }
  const sentence = complaint.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
  const typed = /^unknown command '(.*)'$/s.exec(complaint)?.[1];
  const advice = typed && !command.parent ? commandAdvice(args.slice(args.indexOf(typed))) : undefined;
  return refuse(sentence, advice ?? (suggestion ? `${suggestion} ${seeHelp}` : seeHelp));
}
