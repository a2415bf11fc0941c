// Fits commander's help to the terminal's width.
import { type Command, Help, type HelpConfiguration } from 'commander';
import { columnsOf, wrap } from './output/wrap.js';

const NARROWEST_TEXT = 30;

function helpColumns(): number {
  const columns = columnsOf(process.stdout);
  return Number.isFinite(columns) ? columns : 80;
}

export const HELP_FORMAT: HelpConfiguration = {
  prepareContext() {
    Object.assign(this, { helpWidth: helpColumns(), minWidthToWrap: 1 });
  },
  subcommandTerm: (command: Command) =>
    `${command.name()} ${command.usage().replace(/\[options\] ?/, '')}`.trim(),
  formatItem(term, termWidth, description, helper) {
    if (helpColumns() - termWidth - 4 >= NARROWEST_TEXT) {
      return Help.prototype.formatItem.call(helper, term, termWidth, description, helper);
    }
    return `  ${term}\n      ${description}`.trimEnd();
  },
  formatHelp: (command, helper) =>
    wrap(Help.prototype.formatHelp.call(helper, command, helper), helpColumns()),
};

/** Ends a command's help with its examples, after `remark` if there is one. */
export function addExamples(command: Command, examples: string[], remark?: string): Command {
  return command.addHelpText('after', () => {
    const lines = examples.flatMap((example) => exampleLines(example, helpColumns()));
    return ['', ...(remark ? [wrap(remark, helpColumns()), ''] : []), 'Examples:', ...lines].join('\n');
  });
}

/** An example that is too long goes on after a backslash, so it can still be pasted. Its comment goes above. */
function exampleLines(example: string, columns: number): string[] {
  if (example.length + 2 <= columns) return [`  ${example}`];
  const [command = '', comment] = example.split(/ +# /);
  const lines: string[] = [];
  // An option stays with its value, and text in single quotes stays whole.
  for (const word of command.match(/(?:-\S+ (?![-|]))?(?:'[^']*'|\S)+/g) ?? []) {
    if (lines.length > 0 && `${lines.at(-1)} ${word} \\`.length <= columns)
      lines[lines.length - 1] += ` ${word}`;
    else lines.push(`${lines.length > 0 ? '    ' : '  '}${word}`);
  }
  return [...(comment ? [`  # ${comment}`] : []), lines.join(' \\\n')];
}
