// The parts of Kubernetes objects that the simulator reads.
import type { Taint } from '../contract.js';

export type Labels = Record<string, string>;

export interface KubeObject {
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    creationTimestamp: string;
    deletionTimestamp?: string;
    deletionGracePeriodSeconds?: number;
    labels?: Labels;
    annotations?: Labels;
    finalizers?: string[];
    ownerReferences?: { kind: string }[];
  };
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
}

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface Container {
  name: string;
  image: string;
  restartPolicy?: string;
  resources?: { requests?: Labels };
  ports?: { hostPort?: number }[];
}

export interface PodSpec {
  nodeName?: string;
  hostNetwork?: boolean;
  restartPolicy?: string;
  containers: Container[];
  initContainers?: Container[];
  volumes?: { name: string; persistentVolumeClaim?: { claimName: string }; ephemeral?: object }[];
  nodeSelector?: Labels;
  tolerations?: (Partial<Taint> & { operator?: string })[];
  affinity?: {
    nodeAffinity?: {
      requiredDuringSchedulingIgnoredDuringExecution?: {
        nodeSelectorTerms: { matchExpressions?: Requirement[] }[];
      };
    };
    podAntiAffinity?: {
      requiredDuringSchedulingIgnoredDuringExecution?: {
        topologyKey: string;
        labelSelector?: { matchLabels?: Labels; matchExpressions?: Requirement[] };
      }[];
    };
  };
}

export interface ContainerStatus {
  name: string;
  image: string;
  ready: boolean;
  state: {
    waiting?: { reason: string; message?: string };
    running?: object;
    terminated?: { exitCode: number };
  };
}

export interface Pod extends KubeObject {
  spec: PodSpec;
  status: {
    phase: string;
    podIP?: string;
    startTime?: string;
    conditions?: Condition[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface Node extends KubeObject {
  spec: { unschedulable?: boolean; taints?: Taint[] };
  status: { conditions?: Condition[] };
}

/** `NAMESPACE/NAME`, or the bare name. */
export function keyOf({ name, namespace }: { name: string; namespace?: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** The API path of an object of the core group. */
export function pathOf(resource: string, { metadata: { name, namespace } }: KubeObject): string {
  return `/api/v1${namespace ? `/namespaces/${namespace}` : ''}/${resource}/${name}`;
}

export function hasEnded(pod: Pod): boolean {
  return pod.status.phase === 'Succeeded' || pod.status.phase === 'Failed';
}

/** A DaemonSet's pod or a static one: it belongs to its node and moves nowhere. */
export function isNodeBound(pod: Pod): boolean {
  return pod.metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet' || kind === 'Node') ?? false;
}

export function timestamp(): string {
  return new Date().toISOString().replace(/\.\d+/, '');
}
