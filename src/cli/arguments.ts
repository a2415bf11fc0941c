import type { Command, Option } from 'commander';

/** Separates gketest's own arguments from those after `--`, which are another program's. */
export function splitAtDashes(argv: string[]): { own: string[]; passed: string[] } {
  const at = argv.indexOf('--');
  return at < 0 ? { own: argv, passed: [] } : { own: argv.slice(0, at), passed: argv.slice(at + 1) };
}

/** The option with this flag in any command below `command`. */
export function findOption(command: Command, flag: string): Option | undefined {
  for (const child of command.commands) {
    const option = child.options.find(({ long, short }) => flag === long || flag === short);
    const found = option ?? findOption(child, flag);
    if (found) return found;
  }
  return undefined;
}

/**
 * Moves options that come before a command's name to just after it. Each command then declares
 * only the options that it obeys, and any other is refused wherever it stands.
 */
export function commandFirst(program: Command, argv: string[]): { command: Command; args: string[] } {
  const rest = [...argv];
  const names: string[] = [];
  const known: string[] = [];
  const unknown: string[] = [];
  let command = program;
  for (let word = rest[0]; word !== undefined && command.commands.length > 0; word = rest[0]) {
    if (/^-(?!-?$)/.test(word)) {
      const option = findOption(program, word.replace(/=.*/s, ''));
      const width = option?.required && !word.includes('=') ? 2 : 1;
      (option ? known : unknown).push(...rest.splice(0, width));
      continue;
    }
    const child = command.commands.find((each) => each.name() === word);
    if (!child) break;
    command = child;
    names.push(...rest.splice(0, 1));
  }
  // Where the command is missing or mistyped, that is the fault to report, not its options.
  const options = command.commands.length > 0 ? unknown : [...unknown, ...known];
  return { command, args: [...names, ...options, ...rest] };
}
