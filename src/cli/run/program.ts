import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { GketestError } from '../../errors.js';
import { startFailure } from '../../process/start-failure.js';
import { isProgram } from '../../sandbox/tools/on-path.js';

/** Looks for a program as starting it would, so that a typing error costs no cluster. */
export function assertProgram(program: string, env: NodeJS.ProcessEnv): void {
  const folders = program.includes('/') ? [''] : (env.PATH ?? '/usr/bin:/bin').split(delimiter);
  const candidates = folders.map((folder) => resolve(folder, program));
  if (candidates.some(isProgram)) return;
  if (/[\s=]|^$/.test(program) && !existsSync(program)) {
    throw new GketestError('bad-input', `${JSON.stringify(program)} is not a program.`, {
      hint: "The command is run without a shell. For a shell's syntax, write: -- sh -c '…'",
    });
  }
  throw startFailure(program, undefined, program.includes('/') && existsSync(program) ? 'EACCES' : 'ENOENT');
}
