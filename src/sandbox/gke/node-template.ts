import type { NodeTemplate, Taint } from '../kubernetes/contract.js';
import { regionOf } from '../locations.js';
import { machineSize } from './machine-types.js';
import type { Group } from './model.js';

const EFFECTS = {
  NO_SCHEDULE: 'NoSchedule',
  PREFER_NO_SCHEDULE: 'PreferNoSchedule',
  NO_EXECUTE: 'NoExecute',
} as const;

/** The Node that a new machine of this group registers. */
export function nodeTemplate({ pool, zone }: Group): NodeTemplate {
  const { config, version } = pool;
  const { machineType = '', accelerators = [] } = config;
  const ubuntu = config.imageType?.startsWith('UBUNTU');
  const sharing = accelerators[0]?.gpuSharingConfig;
  const cards = accelerators.reduce((sum, { acceleratorCount }) => sum + Number(acceleratorCount), 0);
  const gpus = cards * Number(sharing?.maxSharedClientsPerGpu ?? 1);
  const gkeLabels = {
    'gke-nodepool': pool.name,
    'gke-boot-disk': config.diskType,
    'gke-container-runtime': 'containerd',
    'gke-os-distribution': ubuntu ? 'ubuntu' : 'cos',
    'gke-provisioning': config.spot ? 'spot' : config.preemptible ? 'preemptible' : 'standard',
    'gke-spot': config.spot,
    'gke-preemptible': config.preemptible,
    'gke-accelerator': accelerators[0]?.acceleratorType,
    'gke-gpu-sharing-strategy': sharing?.gpuSharingStrategy?.toLowerCase().replace('_', '-'),
    'gke-max-shared-clients-per-gpu': sharing?.maxSharedClientsPerGpu,
    'private-node': pool.spec.networkConfig?.enablePrivateNodes,
    'gke-image-streaming': config.gcfsConfig?.enabled,
    'gke-local-ssd': Boolean(config.localSsdCount),
    'gke-local-nvme-ssd': Boolean(config.localNvmeSsdBlockConfig?.localSsdCount),
    'gke-ephemeral-storage-local-ssd': Boolean(config.ephemeralStorageLocalSsdConfig?.localSsdCount),
    'machine-family': machineType.split('-')[0],
  };
  const taints: Taint[] = (config.taints ?? []).map(({ key, value = '', effect }) => ({
    key,
    value,
    effect: EFFECTS[effect],
  }));
  if (gpus > 0) taints.push({ key: 'nvidia.com/gpu', value: 'present', effect: 'NoSchedule' });
  return {
    labels: {
      ...Object.fromEntries(
        Object.entries(gkeLabels).flatMap(([key, value]) =>
          value ? [[`cloud.google.com/${key}`, String(value)]] : [],
        ),
      ),
      ...(config.workloadMetadataConfig?.mode === 'GKE_METADATA' && {
        'iam.gke.io/gke-metadata-server-enabled': 'true',
      }),
      'kubernetes.io/os': 'linux',
      'kubernetes.io/arch': 'amd64',
      'node.kubernetes.io/instance-type': machineType,
      'topology.kubernetes.io/region': regionOf(zone),
      'topology.kubernetes.io/zone': zone,
      'topology.gke.io/zone': zone,
      ...config.labels,
    },
    taints,
    ...machineSize(machineType),
    gpus,
    version,
    osImage: ubuntu ? 'Ubuntu 24.04 LTS' : 'Container-Optimized OS from Google',
  };
}
