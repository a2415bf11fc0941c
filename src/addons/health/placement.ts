// Which pods may run on a pool that has `allowedPods`.
import type { PoolConfig } from '../../config/types.js';
import type { Metadata } from '../objects.js';
import { LOADER_LABEL } from '../sources/loader.js';
import type { Pod } from './pod-state.js';

const GKE_NAMESPACE = /^(kube-system|gke-.+|gmp-.+)$/;
const GKE_MARK = /^(addonmanager\.kubernetes\.io|components\.gke\.io)\//;
const USER_MARK = /^(meta\.helm\.sh|kubectl\.kubernetes\.io)\//;
const USER_TOOL = /^(kubectl|helm|gketest)/i;

export function inGkeNamespace({ namespace = '' }: Metadata): boolean {
  return GKE_NAMESPACE.test(namespace);
}

/** Autopilot makes no node for GKE's own pods, which wait until a workload of the user's brings one. */
export function idlesOnAutopilot({ metadata, spec }: Pod): boolean {
  return inGkeNamespace(metadata) && !spec.nodeName;
}

/** Users put DaemonSets in kube-system too. One with neither GKE's marks nor a user's gets the benefit of the doubt. */
export function isGkeDaemonSet(metadata: Metadata): boolean {
  if (!inGkeNamespace(metadata)) return false;
  const keys = Object.keys({ ...metadata.labels, ...metadata.annotations });
  if (keys.some((key) => GKE_MARK.test(key))) return true;
  return (
    !keys.some((key) => USER_MARK.test(key)) &&
    !metadata.managedFields?.some(({ manager = '' }) => USER_TOOL.test(manager))
  );
}

/** `gkeDaemonSets` holds uids. */
export function isAllowed(
  { metadata }: Pod,
  allowedPods: NonNullable<PoolConfig['allowedPods']>,
  gkeDaemonSets: Set<string | undefined>,
): boolean {
  const { labels = {}, annotations = {}, ownerReferences = [] } = metadata;
  const isStatic = 'kubernetes.io/config.mirror' in annotations;
  if (isStatic || ownerReferences.some(({ uid }) => gkeDaemonSets.has(uid))) return true;
  return [LOADER_LABEL, ...allowedPods].some((rule) =>
    typeof rule === 'string'
      ? Object.hasOwn(labels, rule)
      : Object.entries(rule).every(([key, value]) => labels[key] === value),
  );
}
