import { messageOf } from '../../../errors.js';
import type { Api } from '../api/client.js';
import { Mirror } from '../api/mirror.js';
import { hasEnded, type Pod, pathOf } from '../api/objects.js';
import type { Cloud } from '../contract.js';
import type { Fleet } from '../nodes/fleet.js';
import { DISK_ZONE, nodeLabels } from '../nodes/node-object.js';
import {
  type Claim,
  DISK_DRIVER,
  diskFor,
  FILESTORE_DRIVER,
  STORAGE_CLASSES,
  type StorageClass,
  type Volume,
  volumeFor,
} from './volume-objects.js';

const VOLUMES = '/api/v1/persistentvolumes';

function claimsOf({ metadata, spec }: Pod): string[] {
  return (spec.volumes ?? []).flatMap(({ name, persistentVolumeClaim, ephemeral }) =>
    ephemeral ? `${metadata.name}-${name}` : (persistentVolumeClaim?.claimName ?? []),
  );
}

/** Plays the CSI drivers: makes, attaches, detaches and deletes disks, and makes and deletes Filestore instances. */
export function runDiskDriver(api: Api, cloud: Cloud, fleet: Fleet, pods: Mirror<Pod>): void {
  /** The handles of the disks made here, by name. */
  const made = new Map<string, string>();
  const attached = new Map<string, string>();

  function zoneFor(claim: Claim, { allowedTopologies }: StorageClass): string | undefined {
    const selected = fleet.members.get(
      claim.metadata.annotations?.['volume.kubernetes.io/selected-node'] ?? '',
    );
    const allowed = allowedTopologies?.[0]?.matchLabelExpressions[0]?.values[0];
    if (!selected && allowed) return allowed;
    const member = selected ?? [...fleet.members.values()][0];
    return member && nodeLabels(member.machine, '')[DISK_ZONE];
  }

  new Mirror<Claim>(api, '/api/v1/persistentvolumeclaims').reconcile(async (claim) => {
    const { annotations, deletionTimestamp } = claim.metadata;
    // The volume controller sets this once no existing volume fits and any first consumer has a node.
    const driver = annotations?.['volume.kubernetes.io/storage-provisioner'];
    const ours = driver === DISK_DRIVER || driver === FILESTORE_DRIVER;
    if (!ours || claim.spec.volumeName || deletionTimestamp) return;
    try {
      const kind = await api.request<StorageClass>(
        'GET',
        `${STORAGE_CLASSES}/${claim.spec.storageClassName}`,
      );
      const disk = diskFor(claim, kind, zoneFor(claim, kind));
      const handle =
        made.get(disk.name) ??
        (driver === DISK_DRIVER ? cloud.createDisk(disk) : cloud.createFilestore(disk.name));
      made.set(disk.name, handle);
      await api.create(VOLUMES, volumeFor(claim, kind, disk, { driver, volumeHandle: handle }));
    } catch (error) {
      await api.warn('PersistentVolumeClaim', claim, 'ProvisioningFailed', messageOf(error));
      throw error;
    }
  });

  function usersOf({ spec: { claimRef } }: Volume): string[] {
    const users = [...pods.items.values()]
      .filter((pod) => pod.metadata.namespace === claimRef?.namespace && !hasEnded(pod))
      .filter((pod) => claimsOf(pod).includes(claimRef?.name ?? ''))
      .flatMap(({ spec }) => spec.nodeName ?? []);
    return [...new Set(users)].filter((name) => fleet.members.has(name)).sort();
  }

  /** Brings a volume's disk into line with it. Returns whether the disk was deleted. */
  function settleDisk(volume: Volume, released: boolean): boolean {
    const { csi, persistentVolumeReclaimPolicy } = volume.spec;
    if (csi?.driver !== DISK_DRIVER && csi?.driver !== FILESTORE_DRIVER) return false;
    const users = released ? [] : usersOf(volume);
    if (users.join() !== (attached.get(csi.volumeHandle) ?? '')) cloud.setDiskUsers(csi.volumeHandle, users);
    attached.set(csi.volumeHandle, users.join());
    if (!released || persistentVolumeReclaimPolicy !== 'Delete') return false;
    const remove = csi.driver === DISK_DRIVER ? cloud.deleteDisk : cloud.deleteFilestore;
    if (made.has(volume.metadata.name)) remove(csi.volumeHandle);
    made.delete(volume.metadata.name);
    return true;
  }

  const volumes = new Mirror<Volume>(api, VOLUMES);
  const revisit = volumes.reconcile(async (volume) => {
    if (!settleDisk(volume, volume.status.phase === 'Released')) return;
    await api.delete(pathOf('persistentvolumes', volume), volume.metadata.uid);
  });
  // A volume that is deleted before its claim vanishes as soon as it is released.
  volumes.onChange((volume, gone) => {
    if (gone) settleDisk(volume, true);
  });
  pods.onChange((pod) => {
    const claims = claimsOf(pod);
    if (claims.length === 0) return;
    for (const volume of volumes.items.values()) {
      if (claims.includes(volume.spec.claimRef?.name ?? '')) revisit(volume);
    }
  });
}
