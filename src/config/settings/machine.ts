// The settings of a pool that say what machines it has.
import { hasFixedSsds } from '../checks/machines.js';
import { metadata, NODE_TAG, scopes, serviceAccount, tags } from '../schema/common.js';
import { accelerator, googleName, localSsds } from '../schema/pool.js';
import { boolean, formed, scalar } from '../schema/shapes.js';
import { sameScopes } from '../scopes.js';
import { readGigabytes } from '../spellings.js';
import type { Accelerator, LocalSsds } from '../types.js';
import type { PoolSettings } from './pool.js';
import { pairs } from './setting.js';

type SsdReply = { localSsdCount?: number } | undefined;

type GpuReply = {
  acceleratorType: string;
  acceleratorCount?: string;
  gpuDriverInstallationConfig?: { gpuDriverVersion?: string };
  gpuSharingConfig?: { gpuSharingStrategy?: string; maxSharedClientsPerGpu?: string };
  gpuPartitionSize?: string;
};

const DRIVERS = { DEFAULT: 'default', LATEST: 'latest', INSTALLATION_DISABLED: 'disabled' } as const;

export function tagSetting(flag: string, field: string) {
  return {
    flags: flag,
    raw: true as const,
    field,
    read: (live: string[] = []) => live.filter((tag) => !NODE_TAG.test(tag)),
    change: 'in-place' as const,
  };
}

export const MACHINE = {
  machineType: {
    key: googleName('a machine type', 'n2-standard-8').describe('Default: e2-standard-2.'),
    flags: '--machine-type -m',
    field: 'config.machineType',
    change: 'recreates-nodes',
  },
  imageType: {
    key: formed(/^[a-z]\w{0,62}$/i, 'an image type', 'cos_containerd').describe('The node image.'),
    flags: '--image-type',
    field: 'config.imageType',
    read: (image?: string) => image?.toLowerCase(),
    change: 'recreates-nodes',
  },
  diskType: {
    key: googleName('a disk type', 'pd-ssd').describe('The type of the boot disk.'),
    flags: '--disk-type',
    field: 'config.diskType',
    change: 'recreates-nodes',
  },
  diskSizeGb: {
    key: scalar((size) => readGigabytes(size, 10, 65_536), { type: ['integer', 'string'] }).describe(
      'The size of the boot disk: 100 or 100GB.',
    ),
    flags: '--disk-size',
    create: (size) => [`--disk-size=${size}GB`],
    field: 'config.diskSizeGb',
    change: 'recreates-nodes',
    update: (size) => [`--disk-size=${size}GB`],
  },
  localSsds: {
    key: localSsds.describe('Local SSDs on each node. A bare number means raw NVMe block devices.'),
    flags: '--local-ssd-count --local-nvme-ssd-block --ephemeral-storage-local-ssd --ephemeral-storage',
    create: ({ count, mode }, { machineType }) => {
      if (count === 0) return [];
      if (mode === 'scsi') return [`--local-ssd-count=${count}`];
      const flag = mode === 'block' ? '--local-nvme-ssd-block' : '--ephemeral-storage-local-ssd';
      return [hasFixedSsds(machineType) ? flag : `${flag}=count=${count}`];
    },
    field: [
      'config.ephemeralStorageLocalSsdConfig',
      'config.localSsdCount',
      'config.localNvmeSsdBlockConfig',
    ],
    read: (ephemeral: SsdReply, scsi: number | undefined, block: SsdReply): LocalSsds => {
      if (ephemeral?.localSsdCount) return { count: ephemeral.localSsdCount, mode: 'ephemeral' };
      return scsi ? { count: scsi, mode: 'scsi' } : { count: block?.localSsdCount ?? 0, mode: 'block' };
    },
    same: (live, { count, mode }, { machineType }) =>
      (hasFixedSsds(machineType) || live?.count === count) && (count === 0 || live?.mode === mode),
    change: 'new-pool',
  },
  accelerator: {
    key: accelerator.describe('GPUs on each node.'),
    flags: '--accelerator',
    create: acceleratorFlags,
    field: 'config.accelerators',
    read: ([gpu]: GpuReply[] = []) => gpu && acceleratorOf(gpu),
    change: (live, { type, count }) =>
      live?.type === type && live.count === count ? 'recreates-nodes' : 'new-pool',
    update: (value, live) => acceleratorFlags({ ...live, ...value }),
  },
  spot: {
    key: boolean.describe('Use Spot machines.'),
    flags: '--spot',
    create: (on) => (on ? ['--spot'] : []),
    field: 'config.spot',
    absent: false,
    change: 'new-pool',
  },
  metadata: {
    key: metadata.describe("Machine metadata, merged over the cluster's."),
    flags: '--metadata --metadata-from-file',
    // A flags file needs no escaping, and keeps large values out of the argument list.
    create: (entries) =>
      Object.keys(entries).length > 0 ? [{ flag: '--flags-file', file: { '--metadata': entries } }] : [],
    field: 'config.metadata',
    byEntry: true,
    change: 'new-pool',
  },
  tags: { key: tags.describe("Network tags, beside the cluster's."), ...tagSetting('--tags', 'config.tags') },
  serviceAccount: {
    key: serviceAccount.describe("Overrides the cluster's."),
    flags: '--service-account',
    field: 'config.serviceAccount',
    absent: 'default',
    change: 'new-pool',
  },
  scopes: {
    key: scopes.describe("OAuth scopes, beside the cluster's."),
    flags: '--scopes',
    raw: true,
    field: 'config.oauthScopes',
    same: sameScopes,
    change: 'new-pool',
  },
} satisfies PoolSettings;

function acceleratorFlags({
  type,
  count,
  driverVersion = 'default',
  sharing,
  partitionSize,
}: Accelerator): string[] {
  const parts = {
    type,
    count,
    'gpu-driver-version': driverVersion,
    'gpu-sharing-strategy': sharing?.strategy,
    'max-shared-clients-per-gpu': sharing?.maxClients,
    'gpu-partition-size': partitionSize,
  };
  return [`--accelerator=${pairs(parts)}`];
}

function acceleratorOf(gpu: GpuReply): Accelerator {
  const driverVersion = DRIVERS[gpu.gpuDriverInstallationConfig?.gpuDriverVersion as keyof typeof DRIVERS];
  const { gpuSharingStrategy: strategy, maxSharedClientsPerGpu: clients } = gpu.gpuSharingConfig ?? {};
  return {
    type: gpu.acceleratorType,
    count: Number(gpu.acceleratorCount ?? 0),
    ...(driverVersion && { driverVersion }),
    ...(clients && {
      sharing: { strategy: strategy === 'MPS' ? 'mps' : 'time-sharing', maxClients: Number(clients) },
    }),
    ...(gpu.gpuPartitionSize && { partitionSize: gpu.gpuPartitionSize }),
  };
}
