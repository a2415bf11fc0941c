import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { overwriteFile } from '../../src/process/overwrite-file.js';
import { run } from '../../src/process/run.js';
import { programOf, scratchFolder } from './scratch.js';

const OLD = 'users: [theirs]\n';

function oldFile() {
  const path = join(scratchFolder(), 'config');
  writeFileSync(path, OLD);
  return path;
}

test.each(['', 'é: 1\n', OLD.repeat(1000)])('the same file holds just the new text (%#)', (text) => {
  const path = oldFile();
  const { ino } = statSync(path);
  overwriteFile(path, text);
  expect([readFileSync(path, 'utf8'), statSync(path).ino]).toEqual([text, ino]);
});

test('a disk that takes only part of the text leaves the old one', async () => {
  const path = oldFile();
  const writer = await programOf(`import { overwriteFile } from './process/overwrite-file.js';
    overwriteFile(process.argv[2], 'x'.repeat(5000));`);
  const limited = ['/bin/sh', '-c', 'ulimit -f 2; exec "$@"', 'sh', ...writer, path];
  expect((await run(limited, { env: {} })).stderr).toContain('EFBIG');
  expect(readFileSync(path, 'utf8')).toBe(OLD);
});
