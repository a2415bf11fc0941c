// What GKE would refuse of a pool, often only once the cluster has been built.
import { hardwareProblems } from '../../config/checks/machines.js';
import { formatPath, refuse } from '../../config/faults.js';
import { streamingObstacle } from '../../config/pool.js';
import type { PoolConfig } from '../../config/types.js';
import { hasReached, matchesVersion, minorOf } from '../../config/version.js';
import { GketestError } from '../../errors.js';

/** How many minors nodes may trail the control plane. */
export const MAX_SKEW = 2;

/** `changed` limits the checks to those keys, for a pool that exists. */
export function assertPossible(
  name: string,
  pool: PoolConfig,
  version: string | undefined,
  changed?: string[],
): void {
  const concerns = (...keys: string[]): boolean => !changed || keys.some((key) => changed.includes(key));
  const [problem] = concerns('machineType') ? hardwareProblems(pool) : [];
  if (problem)
    throw new GketestError(
      'bad-input',
      `${formatPath(['pools', name, ...problem.path])}: ${problem.message}`,
    );
  const obstacle =
    concerns('imageStreaming', 'imageType') &&
    pool.imageStreaming &&
    streamingObstacle(pool.imageType, version);
  if (obstacle) refuse(`Pool ${name} would stream images on ${pool.imageType}.`, obstacle);
  if (concerns('containerd') && version) assertContainerd(`pool ${name}`, pool, version);
}

export function assertContainerd(
  nodes: string,
  { containerd = {}, imageType }: PoolConfig,
  version: string,
): void {
  const firstVersions = {
    privateRegistryAccessConfig: imageType === 'ubuntu_containerd' ? '1.33' : '1.27.3-gke.1700',
    registryHosts: '1.34.1-gke.2980000',
    writableCgroups: '1.34.1-gke.2541000',
  };
  for (const [key, first] of Object.entries(firstVersions)) {
    // A minor alone means its newest patch.
    if (containerd[key] === undefined || hasReached(version, first) || matchesVersion(first, version))
      continue;
    refuse(
      `containerd.${key} needs version ${first} or later, and ${nodes} would run ${version}.`,
      'Ask for such a version, or remove the key.',
    );
  }
}

/** The version to send for a pool's nodes. GKE takes a minor for its newest patch, which may lead the control plane. */
export function nodeVersion(
  name: string,
  wanted: string | undefined,
  controlPlane: string | undefined,
): string | undefined {
  if (!wanted || !controlPlane) return wanted;
  if (matchesVersion(controlPlane, wanted)) return controlPlane;
  if (hasReached(controlPlane, wanted) && minorOf(controlPlane) - minorOf(wanted) <= MAX_SKEW) return wanted;
  return refuse(
    `Pool ${name} cannot run ${wanted} under a control plane at ${controlPlane}.`,
    `Nodes may trail the control plane by ${MAX_SKEW} minors, and never lead it.`,
  );
}
