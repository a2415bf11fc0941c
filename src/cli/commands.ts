import type { Command } from 'commander';

/**
 * In the order of `--help`. These files load on every start, so each imports the library, zod,
 * js-yaml and execa only inside its action.
 */
export const COMMANDS: ((program: Command) => void)[] = [];
