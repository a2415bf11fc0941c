// What a replacement keeps of the old pool. Between the delete and the create it exists only in the cluster's
// labels, from which any later deploy can finish the job. They are a stored format: deflated JSON in base 36.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { secretsIn } from '../../config/mask.js';
import { sameScopes } from '../../config/scopes.js';
import { GKE_KEY, userLabels } from '../../config/settings/nodes.js';
import { POOL_SETTINGS, type WantedPool } from '../../config/settings/pool.js';
import { passes } from '../../config/settings/setting.js';
import type { Cluster, Pool } from '../../gcloud/replies.js';
import { livePool, sharedByPools } from './live.js';

const RECORD_LABEL = /^gketest-pool-(.+)-\d+$/;
/** GKE adds to these, or spells them in a way that gcloud does not take. */
const FROM_CONFIG_ALONE = ['containerd', 'systemConfig', 'version', 'workloadIdentity', 'autoRepair'];
const OF_ONE_MACHINE_FAMILY = ['diskType', 'localSsds', 'accelerator'];

/** The old pool's settings where the config is silent, so that a replacement changes only what the user set. */
export function keptOf(pool: Pool, wanted: WantedPool, nodes: number | undefined): WantedPool {
  const live = livePool(pool);
  const own: WantedPool = {
    ...live,
    taints: live.taints?.filter((taint) => !GKE_KEY.test(taint)),
    labels: userLabels(live.labels),
    scopes: sameScopes(live.scopes, ['gke-default'], live) ? undefined : live.scopes,
  };
  const moves = (wanted.machineType ?? live.machineType) !== live.machineType;
  const isKept = ([key]: [string, unknown]): boolean =>
    wanted[key as keyof WantedPool] === undefined &&
    !passes(wanted, POOL_SETTINGS[key]?.flags) &&
    !FROM_CONFIG_ALONE.includes(key) &&
    !(moves && OF_ONE_MACHINE_FAMILY.includes(key));
  return { ...Object.fromEntries(Object.entries(own).filter(isKept)), nodes };
}

/** A pool that is to be created in a live cluster: what the config sets, over what was kept, over what pools share. */
export function successorOf(cluster: Cluster, wanted: WantedPool, kept: WantedPool = {}): WantedPool {
  const set = Object.entries(wanted).filter(([, value]) => value !== undefined);
  const next: WantedPool = { ...sharedByPools(cluster), ...kept, ...Object.fromEntries(set) };
  // Naming the default account would widen its scopes.
  if (next.serviceAccount === 'default') next.serviceAccount = wanted.serviceAccount;
  return { ...next, nodes: (next.autoscaling ? undefined : wanted.nodes) ?? kept.nodes ?? wanted.nodes };
}

/** The labels that hold `kept`, or as much of it as `room` labels can. Secrets stay out, since labels reach invoices. */
export function recordOf(
  name: string,
  kept: WantedPool,
  room: number,
): { labels: Record<string, string>; whole: boolean } {
  for (const part of [kept, { ...kept, metadata: undefined }]) {
    const digits = BigInt(`0x01${deflateRawSync(JSON.stringify(part)).toString('hex')}`).toString(36);
    const values = digits.match(/.{1,63}/g) ?? [];
    if (values.length > room || secretsIn(part).length > 0) continue;
    const labels = Object.fromEntries(values.map((value, index) => [`gketest-pool-${name}-${index}`, value]));
    return { labels, whole: part === kept };
  }
  return { labels: {}, whole: false };
}

/** The pool that a label is a record of. */
export function recordedPool(label: string): string | undefined {
  return RECORD_LABEL.exec(label)?.[1];
}

/** Nothing if there is no record, or somebody has damaged it. */
export function readKept({ resourceLabels: labels }: Cluster, name: string): WantedPool | undefined {
  const own = Object.keys(labels).filter((label) => recordedPool(label) === name);
  try {
    const digits = [...own.map((_, index) => labels[`gketest-pool-${name}-${index}`]).join('')];
    const number = digits.reduce((sum, digit) => sum * 36n + BigInt(Number.parseInt(digit, 36)), 0n);
    const kept = JSON.parse(inflateRawSync(Buffer.from(number.toString(16).slice(1), 'hex')).toString());
    return Object.fromEntries(Object.entries(kept).filter(([key]) => POOL_SETTINGS[key]?.change));
  } catch {
    return undefined;
  }
}
