import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { packageFile } from '../../../src/package-files.js';
import { makeScratch, removeScratch } from '../../support/scratch.js';

const GKETEST = packageFile('bin', 'gketest.js');

const home = makeScratch();
afterAll(() => removeScratch(home));
for (const cluster of [
  'clusters/p_us-east1-b_e2e',
  'clusters/q_us-west1_e2e-big',
  'sandbox/clusters/sandbox_us-east1-b_demo',
]) {
  mkdirSync(join(home, cluster), { recursive: true });
  writeFileSync(join(home, cluster, 'kubeconfig'), '');
}

// Loads the script twice, as reading ~/.bashrc again does, and calls the function that it registers.
const PRESS_TAB = `
gketest() { "$NODE" "$GKETEST" "$@"; }
compopt() { [[ $* == '+o default' ]] && files=no; }
script=$(gketest completion bash); eval "$script"; eval "$script"
read -r _ _ files _ function _ <<< "$(complete -p gketest)"
COMP_WORDS=(gketest "$@") COMP_CWORD=$#
"$function"
[[ $files == default ]] && COMPREPLY+=(FILES)
echo "\${COMPREPLY[*]}"`;

test.each([
  ['de', 'deploy destroy'],
  ['--sandbox up', 'upgrade'],
  ['comp', 'completion'],
  ['node r', 'replace'],
  ['destroy e2e --no-w', '--no-wait'],
  ['deploy --preset min', 'minimal'],
  ['completion z', 'zsh'],
  ['destroy ', 'e2e e2e-big'],
  ['node replace e2e-', 'e2e-big'],
  ['--sandbox status ', 'demo'],
  ['sandbox fault stock', 'stockout'],
  ['sandbox fault lost-reply --request createP', 'createPool'],
  ['sandbox fault lost-reply --cluster ', 'demo'],
  ['deploy -f ', 'FILES'],
  ['run -- ./', 'FILES'],
])('in bash, Tab after "gketest %s" offers %s', async (line, offered) => {
  const env = { NODE: process.execPath, GKETEST, GKETEST_HOME: home, GKETEST_SANDBOX: '0' };

  const { stdout, stderr } = await execa('bash', ['--norc', '-c', PRESS_TAB, 'bash', ...line.split(' ')], {
    env,
  });

  expect({ stdout, stderr }).toEqual({ stdout: offered, stderr: '' });
});

test.each([
  ['zsh', '#compdef gketest'],
  ['fish', 'complete -c gketest'],
])('there is a script for %s', async (shell, mark) => {
  expect((await execa(process.execPath, [GKETEST, 'completion', shell])).stdout).toContain(mark);
});

test('another shell is refused, with the choices', async () => {
  const result = await execa(process.execPath, [GKETEST, 'completion', 'tcsh'], { reject: false });

  expect(result).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringContaining('bash, zsh, fish'),
  });
});
