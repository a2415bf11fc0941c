import { readdirSync } from 'node:fs';
import { parse } from 'node:path';
import type { Command } from 'commander';
import { packageFile } from '../../package-files.js';
import { commandFirst, findOption, splitAtDashes } from '../arguments.js';
import { defineCommand } from '../define-command.js';
import { printResult } from '../output/streams.js';

const SHELLS = ['bash', 'zsh', 'fish'];

// The library's script needs this one function of the bash-completion package, which many systems lack.
const BASH_WORDS = `declare -F _get_comp_words_by_ref >/dev/null || _get_comp_words_by_ref() {
    words=("\${COMP_WORDS[@]:0:COMP_CWORD+1}") cword=$COMP_CWORD
    cur=\${COMP_WORDS[COMP_CWORD]} prev=\${COMP_WORDS[COMP_CWORD-1]}
}`;

export function register(program: Command): void {
  const completion = defineCommand(program, {
    usage: 'completion <shell>',
    summary: 'print a completion script for bash, zsh or fish',
    examples: [
      'eval "$(gketest completion bash)"    # in ~/.bashrc',
      'source <(gketest completion zsh)     # in ~/.zshrc, after compinit',
      'gketest completion fish > ~/.config/fish/completions/gketest.fish',
    ],
    options: [],
    action: async (session, shell) => session.result({}, await completionScript(shell)),
  });
  completion.registeredArguments[0]?.choices(SHELLS);

  // The scripts call this for each Tab.
  program
    .command('complete [words...]', { hidden: true })
    .action(() => suggest(program, splitAtDashes(process.argv).passed));
}

async function completionScript(shell: string): Promise<string> {
  const { script } = await import('@bomb.sh/tab');
  const text = printedBy(() => script(shell, 'gketest', 'gketest'));
  if (shell !== 'bash') return text;
  const adapted = text
    // Read-only variables would fail the second time that ~/.bashrc is read.
    .replace(/^readonly (\w+)=(\d+)$/gm, ': "$${$1:=$2}"')
    .replace(/^complete -F/m, 'complete -o default -F');
  return `${adapted}\n${BASH_WORDS}`;
}

async function suggest(program: Command, words: string[]): Promise<void> {
  const option = findOption(program, words.at(-2) ?? '');
  // No suggestion and no directive: the shell offers file names.
  if (words.slice(0, -1).includes('--') || /<(file|dir|folder)>/.test(option?.flags ?? ''))
    return printResult(':0');

  const { default: describe } = await import('@bomb.sh/tab/commander');
  // The library adds commands of these names, and commander refuses a second of each.
  const described = Object.assign(Object.create(program) as Command, { addCommand: () => program });
  const tree = describe(described, { completionCommandName: 'completion' });
  for (const { options } of tree.commands.values()) {
    const preset = options.get('preset');
    if (preset) preset.handler = suggestPresets;
  }
  const { args } = commandFirst(program, words.slice(0, -1));
  printResult(printedBy(() => tree.parse([...args, ...words.slice(-1)])));
}

function suggestPresets(offer: (value: string, description: string) => void): void {
  for (const file of readdirSync(packageFile('config', 'presets'))) {
    const { name, ext } = parse(file);
    if (ext === '.yaml') offer(name, '');
  }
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
