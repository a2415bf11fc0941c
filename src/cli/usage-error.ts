import type { Command, CommanderError } from 'commander';
import { GketestError } from '../errors.js';
import { findOption } from './arguments.js';

function lineage(command: Command): Command[] {
  return command.parent ? [...lineage(command.parent), command] : [command];
}

/** Words commander's complaint as gketest's own errors are worded. */
export function usageError(error: CommanderError, command: Command): GketestError {
  const path = lineage(command);
  const name = path.map((each) => each.name()).join(' ');
  const seeHelp = `See ${name} --help.`;
  const refuse = (message: string, hint: string = seeHelp): GketestError =>
    new GketestError('bad-input', message, { hint });
  if (error.code === 'commander.help') return refuse(`${name} needs a command.`);

  const [complaint = '', suggestion] = error.message
    .replace(/^error: /, '')
    .split(/\n\((Did you mean .*)\)$/);
  const flag = /^unknown option '([^=']*)/.exec(complaint)?.[1];
  if (flag !== undefined) {
    const message = `${name} has no option ${flag}.`;
    if (flag === '--version' && command.options.some(({ long }) => long === '--cluster-version')) {
      return refuse(message, 'Did you mean --cluster-version?');
    }
    const passes = command.usage().includes(' -- ');
    const hint = passes ? `The other program's arguments go after --. ${seeHelp}` : seeHelp;
    if (findOption(path[0] ?? command, flag)) return refuse(`${flag} does not apply to ${name}.`, hint);
    return refuse(message, suggestion ? `${suggestion} ${hint}` : hint);
  }
  const sentence = complaint.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
  return refuse(sentence, suggestion ? `${suggestion} ${seeHelp}` : seeHelp);
}
