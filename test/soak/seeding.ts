// Puts clusters, disks and firewall rules into a sandbox without gcloud.
import { isZone } from '../../src/config/location.js';
import type { TestSandbox } from '../support/sandbox.js';

export interface DiskSeed {
  project?: string;
  location?: string;
  labels?: Record<string, string>;
  description?: string;
  users?: string[];
}

/** What the CSI driver writes on a disk that it makes. Any other disk was made by hand. */
export const BY_DRIVER =
  '{"kubernetes.io/created-for/pv/name":"pvc-1","storage.gke.io/created-by":"pd.csi.storage.gke.io"}';

/** A disk that an earlier delete found to be disposable. */
export function disposable(labels: Record<string, string>): DiskSeed {
  return { description: BY_DRIVER, labels: { ...labels, 'gketest-disposable': 'true' } };
}

export async function seedDisk(sandbox: TestSandbox, name: string, seed: DiskSeed = {}): Promise<void> {
  const { project = 'sandbox', location = 'us-east1-b', ...fields } = seed;
  const scope = `${isZone(location) ? 'zones' : 'regions'}/${location}`;
  await sandbox.api('POST', `/compute/v1/projects/${project}/${scope}/disks`, { name, ...fields });
}

/** The labels of a gketest cluster that expires in `hours`, and whose Kubernetes API is not to be used. */
export function ownLabels(
  run: string,
  hours: number,
  more: Record<string, string> = {},
): Record<string, string> {
  return {
    'gketest-format': '1',
    'gketest-expires': String(Math.round(Date.now() / 1000 + hours * 3600)),
    'gketest-owner': 'ci',
    'gketest-run': run,
    'gketest-wait-for': 'none',
    ...more,
  };
}

/** The names of a project's clusters, and of its disks other than boot disks. */
export async function namesIn(
  sandbox: TestSandbox,
  project = 'sandbox',
): Promise<{ clusters: string[]; disks: string[] }> {
  const { clusters, disks } = await sandbox.state();
  const names = (items: { project: string; name: string }[]): string[] =>
    items
      .filter((item) => item.project === project)
      .map(({ name }) => name)
      .sort();
  return { clusters: names(clusters), disks: names(disks.filter(({ boot }) => !boot)) };
}

export async function seedRule(sandbox: TestSandbox, name: string, fields: object = {}): Promise<void> {
  const rule = { allowed: [{ IPProtocol: 'udp' }], sourceRanges: ['198.51.100.0/24'], ...fields, name };
  await sandbox.api('POST', '/compute/v1/projects/sandbox/global/firewalls', rule);
}
