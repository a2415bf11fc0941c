import type { Command } from 'commander';
import { afterEach, expect, test, vi } from 'vitest';
import { createProgram } from '../../src/cli/program.js';

afterEach(() => void vi.unstubAllEnvs());

function helpOf(command: Command): string {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help + command.commands.map(helpOf).join('');
}

function helpIn(columns: number): string {
  vi.stubEnv('COLUMNS', String(columns));
  return helpOf(createProgram());
}

test.each([80, 50])('every help text fits %d columns', (columns) => {
  expect(
    helpIn(columns)
      .split('\n')
      .filter(({ length }) => length > columns),
  ).toEqual([]);
});

test('a narrow help has the same words, and its examples are the same commands', () => {
  const words = (help: string): string[] => help.replaceAll('\\\n', '').split(/\s+/).sort();
  expect(words(helpIn(50))).toEqual(words(helpIn(200)));
  expect(helpIn(50)).toContain(
    '  gketest deploy e2e --project my-project \\\n    --location us-east1-b --nodes 3\n',
  );
});
