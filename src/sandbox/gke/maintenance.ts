import { cloudNow } from '../clock.js';
import { invalid } from '../server/api-error.js';
import type { Cluster } from './model.js';
import type { ClusterSpec } from './schemas.js';
import type { Channel } from './versions.js';

type Policy = ClusterSpec['maintenancePolicy'];

const LONGEST_FULL_EXCLUSION_MS = 90 * 86_400_000;

function exclusions(policy: Policy): { name: string; from: number; to: number; scope: string }[] {
  return Object.entries(policy?.window?.maintenanceExclusions ?? {}).map(([name, exclusion]) => ({
    name,
    from: Date.parse(exclusion.startTime ?? ''),
    to: Date.parse(exclusion.endTime ?? ''),
    scope: exclusion.maintenanceExclusionOptions?.scope ?? 'NO_UPGRADES',
  }));
}

export function checkMaintenancePolicy(channel: Channel | undefined, policy: Policy): void {
  for (const { name, from, to, scope } of exclusions(policy)) {
    if (!(from < to)) throw invalid(`Maintenance exclusion "${name}" must end after it starts.`);
    if (scope !== 'NO_UPGRADES' && !channel) {
      throw invalid(`Maintenance exclusion "${name}" can have scope ${scope} only in a release channel.`);
    }
    if (scope === 'NO_UPGRADES' && to - from > LONGEST_FULL_EXCLUSION_MS) {
      throw invalid(`Maintenance exclusion "${name}" with scope NO_UPGRADES cannot be longer than 90 days.`);
    }
  }
}

/** Whether an exclusion keeps GKE from recreating nodes on its own now. */
export function holdsNodes(cluster: Cluster): boolean {
  const now = cloudNow(cluster.world);
  return exclusions(cluster.spec.maintenancePolicy).some(
    ({ from, to, scope }) => from <= now && now < to && scope !== 'NO_MINOR_UPGRADES',
  );
}
