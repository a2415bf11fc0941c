const PLAIN = /^[\w@%+=:,./-]+$/;

/** One word, as a POSIX shell would read it back. */
export function shellWord(word: string): string {
  // zsh expands a leading equals sign.
  return PLAIN.test(word) && !word.startsWith('=') ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command, ready to paste. */
export function shellLine(command: string[]): string {
  return command.map(shellWord).join(' ');
}
