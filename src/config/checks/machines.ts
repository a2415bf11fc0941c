// What a machine series is known not to take. A series that is not named here is left to GKE.
import type { Problem } from '../faults.js';
import type { Config, PoolConfig } from '../types.js';

const FIXED_SSDS = /lssd(-metal)?$|^(z3|a3|a4x?|a2-ultragpu)-/;
const NO_SSDS = /^(e2|f1|g1|n4[ad]?|t2[ad]|m2|h3|c[34][ad]?)-/;
const NO_GPUS = /^(e2|f1|g1|n[24][ad]?|t2[ad]|m\d|h[34]d?|z3|c[234][ad]?)-/;

/** Such a machine type comes with its local SSDs, and GKE wants no count. */
export function hasFixedSsds(machineType = ''): boolean {
  return FIXED_SSDS.test(machineType);
}

export function* hardwareProblems({
  machineType = '',
  localSsds,
  accelerator,
}: PoolConfig): Iterable<Problem> {
  if (localSsds?.mode === 'scsi' && localSsds.count !== 0 && hasFixedSsds(machineType)) {
    yield {
      path: ['localSsds', 'mode'],
      message: `${machineType} has only NVMe disks. Write block or ephemeral.`,
    };
  } else if (localSsds && localSsds.count !== 0 && !hasFixedSsds(machineType)) {
    if (NO_SSDS.test(machineType)) {
      const example = /^c[34]/.test(machineType) ? 'one that ends in -lssd' : 'n2-standard-8';
      const message = `${machineType} takes no local SSDs. Set a machineType that does, such as ${example}.`;
      yield { path: ['localSsds'], message };
    } else if (localSsds.count === undefined) {
      const message =
        'is missing. Add it, or set a machineType with a fixed number, such as c3-standard-8-lssd.';
      yield { path: ['localSsds', 'count'], message };
    }
  }
  if (accelerator && NO_GPUS.test(machineType)) {
    const examples = 'n1-standard-4 for nvidia-tesla-t4, or g2-standard-4 for nvidia-l4';
    yield {
      path: ['accelerator'],
      message: `${machineType} takes no GPU. Set a machineType that does: ${examples}.`,
    };
  }
}

/** A pool with no `machineType` may be a live one of any type, so it is checked when it is to be created. */
export function* machineProblems({ pools }: Config): Iterable<Problem> {
  for (const [name, pool] of Object.entries(pools)) {
    for (const { path, message } of hardwareProblems(pool)) yield { path: ['pools', name, ...path], message };
  }
}
