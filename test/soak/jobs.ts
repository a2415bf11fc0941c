// Each command's arguments, and what the cloud must look like if it exits 0.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Snapshot } from '../../src/sandbox/server/snapshot.js';
import { NAME, type Scenario, type Verb } from './scenario.js';
import { isStranger } from './strangers.js';

const FROM = '1.33.5';
const TO = '1.34.1';
const WITNESS = 'command-ran';
/** Nobody sees a delete fail after `--no-wait` has returned. */
const LEFT_TO_GC: Verb[] = ['gc', 'run', 'destroy --no-wait'];

export function argumentsOf(verb: Verb, { controlPlane, secondPool, locations, acts }: Scenario): string[] {
  const sets = [
    `location=[${locations}]`,
    // Only a cluster that has expired is gc's to take.
    `ttl=${acts.some((act) => LEFT_TO_GC.includes(act.verb)) ? '1s' : '1h'}`,
    ...(acts.some((act) => act.verb === 'upgrade') ? [`version=${FROM}`] : []),
    ...(controlPlane ? [] : ['waitFor=none']),
    ...(secondPool ? ['pools.second.nodes=1'] : []),
  ].flatMap((setting) => ['--set', setting]);
  return {
    deploy: ['deploy', NAME, ...sets],
    run: ['run', NAME, ...sets, '--', 'sh', '-c', `sleep 1 && echo "$GKETEST_CLUSTER" > ${WITNESS}`],
    resize: ['resize', NAME, '--pool', 'default-pool', '--nodes', '2'],
    upgrade: ['upgrade', NAME, '--to', TO],
    destroy: ['destroy', NAME],
    'destroy --no-wait': ['destroy', NAME, '--no-wait'],
    gc: ['gc', '--disks'],
  }[verb];
}

export function oursIn({ clusters, disks }: Snapshot): Pick<Snapshot, 'clusters' | 'disks'> {
  return {
    clusters: clusters.filter((cluster) => !isStranger(cluster)),
    disks: disks.filter((disk) => !disk.boot && !isStranger(disk)),
  };
}

export function hasDoneItsJob(verb: Verb, scenario: Scenario, state: Snapshot, folder: string): boolean {
  const { clusters } = oursIn(state);
  const [cluster] = clusters;
  const machines = state.machines.filter(
    (machine) => machine.cluster === NAME && machine.project === 'sandbox',
  );
  const hasSize = (pool: string, perZone: number): boolean =>
    machines.filter((machine) => machine.pool === pool).length ===
    perZone * (cluster?.locations?.length ?? -1);
  const up = clusters.length === 1 && ['RUNNING', 'RECONCILING'].includes(cluster?.status ?? '');
  const versions = [cluster?.currentMasterVersion, ...machines.map(({ version }) => version)];
  return {
    deploy: up && hasSize('default-pool', 1) && (!scenario.secondPool || hasSize('second', 1)),
    resize: up && hasSize('default-pool', 2),
    upgrade: up && versions.every((version) => version?.startsWith(TO)),
    run: !cluster && existsSync(join(folder, WITNESS)),
    destroy: !cluster,
    'destroy --no-wait': !cluster || cluster.status === 'STOPPING',
    gc: !cluster,
  }[verb];
}
