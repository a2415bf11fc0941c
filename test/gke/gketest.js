import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const CONFIG = fileURLToPath(new URL('cluster.yaml', import.meta.url));
const PROGRAM = fileURLToPath(new URL('../../bin/gketest.js', import.meta.url));

/** Progress goes straight to the terminal. */
export function gketest(args, options = {}) {
  return execa(process.execPath, [PROGRAM, ...args], { stderr: 'inherit', ...options });
}
