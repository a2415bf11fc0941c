import { expect } from 'vitest';
import { shellLine } from '../../src/process/quote.js';
import { gketestJson } from './outcomes.js';
import type { TestSandbox } from './sandbox.js';

const CHANGE = /^(gcloud .* (create|update|delete|add-labels) |kubectl .*\bdelete )/;

/** Runs a command dry and then for real, and expects the same changes to be printed and sent. */
export async function rehearsed(sandbox: TestSandbox, args: string[], exitCode = 0) {
  const changes = async () => (await sandbox.requests()).filter((request) => request.changes).length;
  const before = await changes();
  const { steps } = await gketestJson(sandbox, [...args, '--dry-run']);
  expect(await changes()).toBe(before);
  const result = await gketestJson(sandbox, [...args, '--verbose'], exitCode);
  const sent = (result.stderr.match(/(?<=\$ ).*/g) ?? []).filter((line: string) => CHANGE.test(line));
  const plain = (line: string): string => line.replace(/ --(kubeconfig|context|cache-dir)[= ]\S+/g, '');
  const printed = steps.map(({ command }: { command: string[] }) => shellLine(command));
  expect(sent.map(plain).sort()).toEqual(printed.sort());
  return { ...result, steps };
}
