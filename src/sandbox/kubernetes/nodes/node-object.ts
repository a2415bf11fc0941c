import { randomUUID } from 'node:crypto';
import { type Labels, type Node, timestamp } from '../api/objects.js';
import type { Machine, NodeTemplate } from '../contract.js';

export const KUBELET_PORT = 10250;
export const HOSTNAME = 'kubernetes.io/hostname';
export const DISK_ZONE = 'topology.gke.io/zone';

// What GKE keeps for the system: a falling share of each further slice of cores or GiB.
type Slices = [size: number, share: number][];
const CPU_RESERVE: Slices = [
  [1, 0.06],
  [1, 0.01],
  [2, 0.005],
  [Infinity, 0.0025],
];
const MEMORY_RESERVE: Slices = [
  [4, 0.25],
  [4, 0.2],
  [8, 0.1],
  [112, 0.06],
  [Infinity, 0.02],
];
const EVICTION_THRESHOLD_GB = 100 / 1024;

function lessReserve(total: number, slices: Slices): number {
  let rest = total;
  let left = total;
  for (const [size, share] of slices) {
    left -= Math.min(rest, size) * share;
    rest = Math.max(0, rest - size);
  }
  return left;
}

function resources(cpus: number, memoryGb: number, gpus: number): Labels {
  return {
    cpu: `${Math.round(cpus * 1000)}m`,
    memory: `${Math.floor(memoryGb * 2 ** 20)}Ki`,
    'ephemeral-storage': '44Gi',
    pods: '110',
    ...(gpus > 0 && { 'nvidia.com/gpu': String(gpus) }),
  };
}

export function allocatable({ cpus, memoryGb, gpus }: NodeTemplate): Labels {
  const memory = lessReserve(memoryGb, MEMORY_RESERVE) - EVICTION_THRESHOLD_GB;
  return resources(lessReserve(cpus, CPU_RESERVE), memory, gpus);
}

/** The template's labels, and those that the kubelet and the disk driver add. */
export function nodeLabels({ labels }: NodeTemplate, name: string): Labels {
  const zone = labels['topology.kubernetes.io/zone'];
  return {
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': 'amd64',
    ...(zone && { [DISK_ZONE]: zone }),
    ...labels,
    [HOSTNAME]: name,
  };
}

const READY = {
  True: { reason: 'KubeletReady', message: 'kubelet is posting ready status' },
  False: { reason: 'KubeletNotReady', message: 'container runtime network not ready' },
  Unknown: { reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' },
};

export function nodeConditions(ready: keyof typeof READY): object[] {
  const times = { lastHeartbeatTime: timestamp(), lastTransitionTime: timestamp() };
  return [
    { type: 'MemoryPressure', status: 'False', reason: 'KubeletHasSufficientMemory', ...times },
    { type: 'DiskPressure', status: 'False', reason: 'KubeletHasNoDiskPressure', ...times },
    { type: 'PIDPressure', status: 'False', reason: 'KubeletHasSufficientPID', ...times },
    { type: 'Ready', status: ready, ...READY[ready], ...times },
  ];
}

/** The Node that a machine registers. */
export function nodeObject(machine: Machine, address: string, ready: boolean): object {
  const { name, cpus, memoryGb, gpus } = machine;
  const labels = nodeLabels(machine, name);
  const notReady = ready ? [] : [{ key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }];
  return {
    metadata: { name, labels },
    spec: { providerID: machine.providerId, taints: [...machine.taints, ...notReady] },
    status: {
      capacity: resources(cpus, memoryGb, gpus),
      allocatable: allocatable(machine),
      conditions: nodeConditions(ready ? 'True' : 'False'),
      addresses: [
        { type: 'InternalIP', address },
        { type: 'Hostname', address: name },
      ],
      daemonEndpoints: { kubeletEndpoint: { Port: KUBELET_PORT } },
      nodeInfo: {
        kubeletVersion: `v${machine.version}`,
        osImage: machine.osImage,
        operatingSystem: 'linux',
        architecture: labels['kubernetes.io/arch'],
        kernelVersion: '6.6.0-sandbox',
        containerRuntimeVersion: 'containerd://2.0.0-sandbox',
        bootID: randomUUID(),
      },
    },
  };
}

/** The merge patch that swaps a machine's own labels and taints on its Node. */
export function relabelling({ metadata, spec }: Node, before: Machine, after: Machine): object {
  const dropped = Object.fromEntries(Object.keys(before.labels).map((key) => [key, null]));
  const own = [...before.taints, ...after.taints];
  const others = (spec.taints ?? []).filter(
    (taint) => !own.some(({ key, effect }) => key === taint.key && effect === taint.effect),
  );
  return {
    metadata: {
      resourceVersion: metadata.resourceVersion,
      labels: { ...dropped, ...nodeLabels(after, after.name) },
    },
    spec: { taints: [...after.taints, ...others] },
  };
}

/** Hands out the addresses of `127.BLOCK.0.0/16`, starting over when they run out. */
export function addressPool(block: number): () => string {
  let next = 0;
  return () => {
    const index = next++ % (256 * 250);
    return `127.${block}.${Math.floor(index / 250)}.${(index % 250) + 2}`;
  };
}
