import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../../src/package-files.js';

const GKETEST = packageFile('bin', 'gketest.js');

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
  ['deploy -f ', 'FILES'],
  ['run -- ./', 'FILES'],
])('in bash, Tab after "gketest %s" offers %s', async (line, offered) => {
  const env = { NODE: process.execPath, GKETEST };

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
