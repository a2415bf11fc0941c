// The ConfigMap that says who holds a cluster from a stock. It is a stored format, and the only lock.
import type { Kube } from './kube.js';
import { KubeError } from './kube-error.js';

export const CLAIM_NAMESPACE = 'gketest-system';
const NAME = 'claim';
const CONFIG_MAPS = `/api/v1/namespaces/${CLAIM_NAMESPACE}/configmaps`;

export interface StockClaim {
  /** `free`, then `taking:JOB` and `serving:JOB`, or `retiring`. It never goes back. */
  holder: string;
  /** The size of each pool that is not autoscaled, as `default-pool=1,db=3`. */
  nodes?: string | undefined;
  /** Tells apart calls that have been given one job id. */
  ticket?: string | undefined;
  /** When a job won it. */
  since?: string | undefined;
  /** The name that the job gave. */
  alias?: string | undefined;
  /** `true` if another `deploy` of that name may finish the taking. */
  resumable?: string | undefined;
}

export async function readClaim(kube: Kube, signal: AbortSignal): Promise<StockClaim | undefined> {
  try {
    const { data } = await kube.get<{ data?: object }>(`${CONFIG_MAPS}/${NAME}`, { signal });
    return { holder: '', ...data };
  } catch (error) {
    if (error instanceof KubeError && error.kind === 'not-found') return undefined;
    throw error;
  }
}

/** The kubectl call that writes `data`, and fails unless the holder is still `from`, or there is still no claim. */
export function claimWrite(from: string | undefined, data: StockClaim): { args: string[]; input?: string } {
  if (from === undefined) {
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: NAME }, data });
    return { args: ['create', '--raw', CONFIG_MAPS, '-f', '-'], input };
  }
  const patch = JSON.stringify([
    { op: 'test', path: '/data/holder', value: from },
    { op: 'replace', path: '/data', value: data },
  ]);
  return {
    args: ['patch', 'configmap', NAME, `--namespace=${CLAIM_NAMESPACE}`, '--type=json', `--patch=${patch}`],
  };
}
