import type { Command } from 'commander';
import { register as sandbox } from './commands/sandbox.js';
import { register as validate } from './commands/validate.js';

/**
 * In the order of `--help`. These files load on every start, so each imports the library, zod,
 * js-yaml and execa only inside its action.
 */
export const COMMANDS: ((program: Command) => void)[] = [validate, sandbox];
