// The kinds of request that a fault can strike.
const READS = [
  'token',
  'serverConfig',
  'getCluster',
  'listClusters',
  'getPool',
  'listPools',
  'getOperation',
  'listOperations',
  'readServices',
  'readGroups',
  'readDisks',
  'readNetwork',
  'getComputeOperation',
] as const;

export const CREATES = ['createCluster', 'createPool'] as const;
export const ADDS_NODES = [...CREATES, 'resize'] as const;
export const ON_LIVE_CLUSTER = [
  'createPool',
  'resize',
  'upgradeControlPlane',
  'upgradePool',
  'updateCluster',
  'updatePool',
  'setLabels',
  'setMaintenance',
  'deletePool',
  'deleteCluster',
] as const;
export const OPERATIONS = ['createCluster', ...ON_LIVE_CLUSTER] as const;
const COMPUTE_CHANGES = [
  'resizeGroup',
  'deleteInstances',
  'createDisk',
  'labelDisk',
  'deleteDisk',
  'createFirewall',
  'updateFirewall',
  'deleteFirewall',
  'changeNetwork',
] as const;

export const REQUEST_KINDS = [...READS, ...OPERATIONS, ...COMPUTE_CHANGES] as const;
export type RequestKind = (typeof REQUEST_KINDS)[number];
export const CHANGES: readonly RequestKind[] = [...OPERATIONS, ...COMPUTE_CHANGES];
/** Compute Engine's refusals name the permission, and gcloud prints them without their status. */
export const COMPUTE_PERMISSIONS: Partial<Record<RequestKind, string>> = {
  readGroups: 'instanceGroupManagers.get',
  readDisks: 'disks.list',
  resizeGroup: 'instanceGroupManagers.update',
  deleteInstances: 'instanceGroupManagers.update',
  createDisk: 'disks.create',
  labelDisk: 'disks.setLabels',
  deleteDisk: 'disks.delete',
  createFirewall: 'firewalls.create',
  updateFirewall: 'firewalls.update',
  deleteFirewall: 'firewalls.delete',
};
export const API_CALLS = REQUEST_KINDS.filter((kind) => kind !== 'token' && kind !== 'readServices');
