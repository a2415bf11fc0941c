import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Progress goes straight to the terminal. */
export function gketest(args, options = {}) {
  return execa(process.execPath, [pathOf('../../bin/gketest.js'), ...args], {
    stderr: 'inherit',
    ...options,
  });
}

/** Runs a command with the suite's config: the README's own, over base.yaml. */
export function configured(command, args, options = {}) {
  const blocks = readFileSync(pathOf('../../README.md'), 'utf8').matchAll(/^```yaml\n(.*?)^```/gms);
  const input = [...blocks].map(([, text]) => text).find((text) => /^pools:/m.test(text));
  if (!input) throw new Error('README.md has no config with pools.');
  return gketest([command, '-f', pathOf('base.yaml'), '-f', '-', ...args], { ...options, input });
}
