import { script } from '@bomb.sh/tab';
import describe from '@bomb.sh/tab/commander';
import type { Command } from 'commander';
import { commandFirst, findOption } from '../arguments.js';
import { printResult } from '../output/streams.js';
import { valuesFor } from './values.js';

// The library's script needs this one function of the bash-completion package, which many systems lack.
const BASH_WORDS = `declare -F _get_comp_words_by_ref >/dev/null || _get_comp_words_by_ref() {
    words=("\${COMP_WORDS[@]:0:COMP_CWORD+1}") cword=$COMP_CWORD
    cur=\${COMP_WORDS[COMP_CWORD]} prev=\${COMP_WORDS[COMP_CWORD-1]}
}`;

export function completionScript(shell: string): string {
  const text = printedBy(() => script(shell, 'gketest', 'gketest'));
  if (shell !== 'bash') return text;
  const adapted = text
    // Read-only variables would fail the second time that ~/.bashrc is read.
    .replace(/^readonly (\w+)=(\d+)$/gm, ': "$${$1:=$2}"')
    .replace(/^complete -F/m, 'complete -o default -F');
  return `${adapted}\n${BASH_WORDS}`;
}

/** Prints what may follow `words`, in the form that the scripts read. */
export function suggest(program: Command, words: string[]): void {
  const option = findOption(program, words.at(-2) ?? '');
  // No suggestion and no directive: the shell offers file names.
  if (words.slice(0, -1).includes('--') || /<(file|dir|folder)>/.test(option?.flags ?? '')) {
    printResult(':0');
    return;
  }

  // The library adds commands of these names, and commander refuses a second of each.
  const described = Object.assign(Object.create(program) as Command, { addCommand: () => program });
  const tree = describe(described, { completionCommandName: 'completion' });
  for (const [path, command] of tree.commands) {
    for (const [name, slot] of [...command.arguments, ...command.options]) {
      const values = valuesFor(path, name, words);
      if (!values) continue;
      slot.handler = (offer: (value: string, description: string) => void): void => {
        for (const value of values()) offer(value, '');
      };
    }
  }
  const { args } = commandFirst(program, words.slice(0, -1));
  printResult(printedBy(() => tree.parse([...args, ...words.slice(-1)])));
}

/** The library only prints. */
function printedBy(print: () => void): string {
  const { log } = console;
  const lines: string[] = [];
  console.log = (line: string) => lines.push(line);
  try {
    print();
  } finally {
    console.log = log;
  }
  return lines.join('\n');
}
