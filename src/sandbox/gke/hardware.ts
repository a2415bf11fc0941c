// What each machine family can be given.
import { invalid } from '../server/api-error.js';
import { machineFamily, machineSize } from './machine-types.js';
import type { NodeConfig } from './schemas.js';

const N2_COUNTS = [1, 2, 4, 8, 16, 24];
/** The families that let one choose a number of local SSDs, and the numbers. */
const LOCAL_SSD_COUNTS: Record<string, number[]> = {
  n1: [1, 2, 3, 4, 5, 6, 7, 8, 16, 24],
  n2: N2_COUNTS,
  n2d: N2_COUNTS,
  ...Object.fromEntries(['a2', 'c2', 'c2d', 'g2', 'g4', 'm1', 'm3'].map((family) => [family, [1, 2, 4, 8]])),
};

const GPUS: Record<string, RegExp> = {
  n1: /^nvidia-tesla-(t4|p4|p100|v100)/,
  g2: /^nvidia-l4/,
  g4: /^nvidia-rtx-pro-6000/,
  a2: /a100/,
  a3: /^nvidia-h[12]00/,
  a4: /^nvidia-b200/,
};

/** The fixed number that a machine comes with. Every such family is given C3's: one for 5.5 CPUs. */
export function bundledLocalSsds(machineType: string): number {
  const bundles = /lssd$|^(z3|a3|a4|a2-ultragpu)-/.test(machineType);
  return bundles ? Math.ceil(machineSize(machineType).cpus / 5.5) : 0;
}

export function takesOnlyHyperdisk(machineType: string): boolean {
  return /^[a-z]4/.test(machineType);
}

export function checkHardware(config: NodeConfig): void {
  const { machineType = '', diskType = '', accelerators = [] } = config;
  machineSize(machineType);
  const family = machineFamily(machineType);
  const incompatible = (feature: string): Error =>
    invalid(`[${machineType}, ${feature}] features are not compatible for creating instance.`);
  if (takesOnlyHyperdisk(machineType) && !diskType.startsWith('hyperdisk')) throw incompatible(diskType);
  const gpu = accelerators.find(({ acceleratorType }) => !GPUS[family]?.test(acceleratorType));
  if (gpu) throw incompatible(gpu.acceleratorType);
  for (const { gpuSharingConfig: sharing } of accelerators) {
    const clients = Number(sharing?.maxSharedClientsPerGpu);
    if (sharing && !(sharing.gpuSharingStrategy && clients >= 2 && clients <= 48)) {
      throw invalid('GPU sharing needs a strategy, and max_shared_clients_per_gpu from 2 to 48.');
    }
  }

  const ways = [config, config.localNvmeSsdBlockConfig, config.ephemeralStorageLocalSsdConfig];
  const bundled = bundledLocalSsds(machineType);
  const counts = bundled ? [bundled] : LOCAL_SSD_COUNTS[family];
  for (const count of ways.flatMap((way) => way?.localSsdCount || [])) {
    if (!counts) throw incompatible('local-ssd');
    if (!counts.includes(count)) {
      throw invalid(
        `Number of local SSDs for an instance of type ${machineType} should be one of [${counts.join(', ')}], while [${count}] is requested.`,
      );
    }
  }
}
