import { expect, test } from 'vitest';
import { scratchFolder } from '../process/scratch.js';
import { loopbackEnv } from '../support/loopback.js';
import { configured } from './gketest.js';

test("the README's config and the suite's own make a valid one", async () => {
  const options = { env: loopbackEnv(scratchFolder()), extendEnv: false, stderr: 'pipe' };
  expect((await configured('validate', [], options)).stdout).toContain('role=work');
});
