import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

/** Runs gketest with --json, expects this exit code, and gives what it printed. */
export async function gketestJson(sandbox, args, exitCode = 0) {
  const result = await sandbox.gketest([...args, '--json']);
  expect(result.exitCode, result.stderr).toBe(exitCode);
  return { ...JSON.parse(result.stdout), stderr: result.stderr };
}

/** The arguments that give a command this config. */
export function configArguments(sandbox, config) {
  const path = join(sandbox.folder, `${config.name}.json`);
  writeFileSync(path, JSON.stringify(config));
  return ['-f', path];
}

export async function liveCluster(sandbox, name) {
  return (await sandbox.state()).clusters.find((cluster) => cluster.name === name);
}

export async function machineNames(sandbox, cluster, pool = undefined) {
  const { machines } = await sandbox.state();
  const own = machines.filter(
    (machine) => machine.cluster === cluster && machine.pool === (pool ?? machine.pool),
  );
  return own.map(({ name }) => name).sort();
}

/** The changes that GKE was asked for during `work`. */
export async function writesDuring(sandbox, work) {
  const before = (await sandbox.requests()).length;
  await work();
  return (await sandbox.requests()).slice(before).filter(({ changes }) => changes);
}
