export const OPERATION_KINDS = [
  'createCluster',
  'createPool',
  'resize',
  'upgradeControlPlane',
  'upgradeNode',
  'update',
  'deletePool',
  'deleteCluster',
] as const;

export type OperationKind = (typeof OPERATION_KINDS)[number];

export interface Settings {
  /** Counted from acceptance. `upgradeNode` is for each batch of nodes. */
  operationSeconds: Record<OperationKind, number>;
  /** 0.3 makes each operation take from 70% to 130% of its time. */
  variation: number;
  seed: number;
  /** How long after its operation a new node turns Ready. */
  nodeReadySeconds: number;
  /** How long a disruption budget may hold up a drain. */
  drainSeconds: number;
  /** How long a disk is attached to a node before it gets the cluster's labels. */
  diskLabelSeconds: number;
  tokenSeconds: number;
  operationCap: number;
  /** Whether clusters created from now on get a Kubernetes control plane. */
  controlPlanes: boolean;
  /** How long the sandbox lives on with neither clusters nor requests. */
  idleSeconds: number;
  mayBindRoles: boolean;
  mayReadInstanceGroups: boolean;
  mayReadServices: boolean;
  disabledServices: string[];
  /** Zones that do not respond when clusters or disks are listed. */
  missingZones: string[];
  /** How far Google's clock is ahead of this machine's. */
  clockOffsetSeconds: number;
  /** Whether projects have a new customer's small quotas, and must use a release channel. */
  newProject: boolean;
}

/** A single number of seconds stands for every kind of operation. */
export type SettingsChange = Partial<Omit<Settings, 'operationSeconds'>> & {
  operationSeconds?: number | Partial<Settings['operationSeconds']>;
};

export const DEFAULT_SETTINGS: Settings = {
  operationSeconds: {
    createCluster: 2,
    createPool: 1.5,
    resize: 1,
    upgradeControlPlane: 2,
    upgradeNode: 1,
    update: 1,
    deletePool: 1,
    deleteCluster: 1,
  },
  variation: 0,
  seed: 1,
  nodeReadySeconds: 0,
  drainSeconds: 60,
  diskLabelSeconds: 3600,
  tokenSeconds: 3600,
  operationCap: 5,
  controlPlanes: true,
  idleSeconds: 300,
  mayBindRoles: true,
  mayReadInstanceGroups: true,
  mayReadServices: true,
  disabledServices: [],
  missingZones: [],
  clockOffsetSeconds: 0,
  newProject: false,
};

export function changeSettings(settings: Settings, { operationSeconds, ...rest }: SettingsChange): Settings {
  const seconds =
    typeof operationSeconds === 'number'
      ? Object.fromEntries(OPERATION_KINDS.map((kind) => [kind, operationSeconds]))
      : operationSeconds;
  return { ...settings, ...rest, operationSeconds: { ...settings.operationSeconds, ...seconds } };
}
