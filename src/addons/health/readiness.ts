import { conditionOf, type KubeObject } from '../objects.js';
import { type Pod, podProblem } from './pod-state.js';

type Judge = (object: KubeObject) => string | undefined;

const count = (object: KubeObject, field: string): number => Number(object.status?.[field] ?? 0);
const replicas = (object: KubeObject): number => Number(object.spec?.replicas ?? 1);
const shortOf = (have: number, want: number, state: string): string | undefined =>
  have < want ? `${have} of ${want} pods ${state}` : undefined;
const needs =
  (type: string): Judge =>
  (object) => {
    const condition = conditionOf(object, type);
    if (condition?.status === 'True') return undefined;
    return [`not ${type}`, condition?.message || condition?.reason].filter(Boolean).join(': ');
  };

/** Whether the controller replaces every pod by itself after a change. */
function rollsOut({ spec }: KubeObject): boolean {
  const strategy = spec?.updateStrategy as
    | { type?: string; rollingUpdate?: { partition?: number } }
    | undefined;
  return strategy?.type !== 'OnDelete' && !strategy?.rollingUpdate?.partition;
}

function rollout(object: KubeObject, want: number, updated: string, ready: string): string | undefined {
  if (count(object, 'observedGeneration') < (object.metadata.generation ?? 0)) return 'not started';
  return (
    shortOf(count(object, ready), want, 'ready') ??
    (rollsOut(object) ? shortOf(count(object, updated), want, 'updated') : undefined)
  );
}

const JUDGES: Record<string, Judge> = {
  'apps/Deployment': (object) => {
    if (object.spec?.paused) return undefined;
    const old = count(object, 'replicas') - count(object, 'updatedReplicas');
    return (
      rollout(object, replicas(object), 'updatedReplicas', 'availableReplicas') ??
      (old > 0 ? `${old} old pods still run` : undefined)
    );
  },
  'apps/StatefulSet': (object) => rollout(object, replicas(object), 'updatedReplicas', 'readyReplicas'),
  'apps/ReplicaSet': (object) => shortOf(count(object, 'readyReplicas'), replicas(object), 'ready'),
  'apps/DaemonSet': (object) =>
    rollout(object, count(object, 'desiredNumberScheduled'), 'updatedNumberScheduled', 'numberReady'),
  'batch/Job': (object) => (object.spec?.suspend ? undefined : needs('Complete')(object)),
  'v1/Pod': (object) => podProblem(object as unknown as Pod),
  'v1/Service': ({ spec, status }) => {
    const { ingress } = (status?.loadBalancer ?? {}) as { ingress?: unknown[] };
    return spec?.type === 'LoadBalancer' && !ingress?.length ? 'no address' : undefined;
  },
  'apiextensions.k8s.io/CustomResourceDefinition': needs('Established'),
};

function typeOf({ apiVersion, kind }: KubeObject): string {
  return `${apiVersion.split('/')[0]}/${kind}`;
}

/** Why a live object is not ready, if it is not. Other kinds are held to the conditions that they report. */
export function whyNotReady(object: KubeObject): string | undefined {
  const judge = JUDGES[typeOf(object)];
  if (judge) return judge(object);
  const type = ['Ready', 'Available'].find((name) => conditionOf(object, name));
  return type && needs(type)(object);
}

/** Whether a live object can never become ready. */
export function hasFailed(object: KubeObject): boolean {
  if (typeOf(object) === 'v1/Pod') return object.status?.phase === 'Failed';
  return typeOf(object) === 'batch/Job' && conditionOf(object, 'Failed')?.status === 'True';
}

/** Whether the cluster deletes the object by itself once it has done its work. */
export function deletesItself({ spec }: KubeObject): boolean {
  return spec?.ttlSecondsAfterFinished !== undefined;
}
