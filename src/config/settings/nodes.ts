// The settings of a pool that say how many nodes it has, and what they are to Kubernetes.
import { nodeLocations } from '../schema/common.js';
import { containerd } from '../schema/containerd.js';
import { gcloudFlags } from '../schema/gcloud-flags.js';
import {
  allowedPod,
  autoscaling,
  MOST_SURGE,
  nodeCount,
  nodeLabels,
  surge,
  taints,
  version,
} from '../schema/pool.js';
import { argument, boolean, list, orFalse } from '../schema/shapes.js';
import { systemConfig } from '../schema/system-config.js';
import type { Autoscaling } from '../types.js';
import { hasReached } from '../version.js';
import type { PoolSettings } from './pool.js';
import { pairs } from './setting.js';
import { satisfies } from './spelling.js';

type LimitsReply = { enabled?: boolean } & {
  [K in `${'min' | 'max' | 'totalMin' | 'totalMax'}NodeCount`]?: number;
};

/** The label and taint keys that GKE adds by itself: for GPUs, Arm, Windows, gVisor and the like. */
export const GKE_KEY =
  /^(nvidia\.com|google\.com|(node\.)?kubernetes\.io|([\w-]+\.)*gke\.io)\/|^cloud\.google\.com\/gke-/;

export const NODES = {
  nodes: {
    key: nodeCount.describe('Nodes per zone. With autoscaling, only the size at creation. Default: 1.'),
    flags: '--num-nodes',
    same: (live, size) => live === size,
    change: 'in-place',
  },
  nodeLocations: {
    key: nodeLocations.describe("The zones of this pool's nodes."),
    flags: '--node-locations --additional-zones',
    field: 'locations',
    change: 'in-place',
  },
  autoscaling: {
    key: orFalse(autoscaling, 'Give its limits, like {min: 1, max: 6}.').describe(
      'min and max per zone, totalMin and totalMax for the pool, or false.',
    ),
    flags: '--enable-autoscaling --min-nodes --max-nodes --total-min-nodes --total-max-nodes',
    create: (limits) => (limits ? ['--enable-autoscaling', ...limitFlags(limits)] : []),
    field: 'autoscaling',
    read: (live: LimitsReply = {}) => {
      const { minNodeCount: min = 0, maxNodeCount: max = 0, totalMinNodeCount: totalMin = 0 } = live;
      if (!live.enabled) return false;
      return live.totalMaxNodeCount ? { totalMin, totalMax: live.totalMaxNodeCount } : { min, max };
    },
    change: 'in-place',
    update: (limits, live) => {
      if (!limits) return ['--no-enable-autoscaling'];
      // gcloud sends the pool's present limits along, and GKE refuses both kinds together.
      const cleared = live && 'min' in limits !== 'min' in live ? limitFlags(live) : [];
      return [
        '--enable-autoscaling',
        ...limitFlags(limits),
        ...cleared.map((flag) => flag.replace(/\d+$/, '0')),
      ];
    },
  },
  surge: {
    key: surge.describe('How many nodes are upgraded at once.'),
    flags: '--max-surge-upgrade --max-unavailable-upgrade',
    create: surgeFlags,
    field: 'upgradeSettings.maxSurge',
    same: (live, value) => live === surgeOf(value),
    change: 'in-place',
    update: surgeFlags,
  },
  autoUpgrade: {
    follows: 'channel',
    create: (on) => (on ? [] : ['--no-enable-autoupgrade', '--no-enable-autorepair']),
    field: 'management.autoUpgrade',
    absent: false,
    same: (live, on, { autoRepair }) => live === on && (on || !autoRepair),
    change: 'in-place',
    update: (on) => ['upgrade', 'repair'].map((what) => `--${on ? '' : 'no-'}enable-auto${what}`),
  },
  autoRepair: { field: 'management.autoRepair' },
  labels: {
    key: nodeLabels.describe('Kubernetes labels on each node.'),
    flags: '--node-labels',
    create: (labels) => [`--node-labels=${pairs(labels)}`],
    field: 'config.labels',
    byEntry: true,
    change: 'in-place',
    // The flag replaces what is there.
    update: (labels, live) => [`--node-labels=${pairs({ ...userLabels(live), ...labels })}`],
  },
  taints: {
    key: taints.describe('Each is key=value:Effect.'),
    flags: '--node-taints',
    field: 'config.taints',
    read: (live: { key: string; value?: string; effect: string }[] = []) =>
      live.map(({ key, value = '', effect }) => {
        const words = effect.split('_').map((word) => word.slice(0, 1) + word.slice(1).toLowerCase());
        return `${key}=${value}:${words.join('')}`;
      }),
    same: (live = [], value) =>
      satisfies(
        live.filter((taint) => !GKE_KEY.test(taint) || value.includes(taint)),
        value,
      ),
    change: 'in-place',
  },
  version: {
    key: version.describe("The nodes' version. Default: the control plane's."),
    flags: '--node-version',
    field: 'version',
    same: (live = '', value) => hasReached(live, value),
    change: 'recreates-nodes',
  },
  imageStreaming: {
    key: boolean.describe("Overrides the cluster's default."),
    flags: '--enable-image-streaming --enable-gcfs',
    field: 'config.gcfsConfig.enabled',
    absent: false,
    change: 'recreates-nodes',
  },
  containerd: {
    key: containerd.describe("gcloud's containerd file, merged over the cluster's."),
    flags: '--containerd-config-from-file',
    field: 'config.containerdConfig',
    change: 'recreates-nodes',
  },
  systemConfig: {
    key: systemConfig.describe("gcloud's system config file: kubelet settings and sysctls."),
    flags: '--system-config-from-file',
    field: ['config.kubeletConfig', 'config.linuxNodeConfig'],
    read: (kubeletConfig: unknown, linuxNodeConfig: unknown) => ({ kubeletConfig, linuxNodeConfig }),
    change: 'recreates-nodes',
  },
  workloadIdentity: {
    follows: 'workloadIdentity',
    create: (on) => (on ? ['--workload-metadata=GKE_METADATA'] : []),
    field: 'config.workloadMetadataConfig.mode',
    read: (mode?: string) => mode === 'GKE_METADATA',
    change: 'recreates-nodes',
    update: (on) => [`--workload-metadata=${on ? 'GKE' : 'GCE'}_METADATA`],
  },
  bootstrap: { key: argument.describe('A script or folder that runs on each node.') },
  allowedPods: {
    key: list(allowedPod).describe('Label sets, or label keys, of the pods that `check` accepts here.'),
  },
  gcloudFlags: { key: gcloudFlags.describe('Flags added to the gcloud command that creates this pool.') },
} satisfies PoolSettings;

export function userLabels(labels: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !GKE_KEY.test(key)));
}

/** GKE never adds more nodes than the pool has, so its limit means all. */
export function surgeOf(surge: number | 'all'): number {
  return surge === 'all' ? MOST_SURGE : surge;
}

function surgeFlags(surge: number | 'all'): string[] {
  return [`--max-surge-upgrade=${surgeOf(surge)}`, '--max-unavailable-upgrade=0'];
}

function limitFlags(limits: Autoscaling): string[] {
  return 'min' in limits
    ? [`--min-nodes=${limits.min}`, `--max-nodes=${limits.max}`]
    : [`--total-min-nodes=${limits.totalMin}`, `--total-max-nodes=${limits.totalMax}`];
}
