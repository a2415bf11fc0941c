import type { Emit } from '../events.js';
import type { Kube } from './kube.js';

/** What work inside a cluster needs. */
export interface Context {
  kube: Kube;
  env: NodeJS.ProcessEnv;
  emit: Emit;
  signal: AbortSignal;
  /** GKE manages the nodes and kube-system. */
  autopilot?: boolean | undefined;
}

/** What work that needs no cluster needs. */
export interface LocalContext {
  env: NodeJS.ProcessEnv;
  emit?: Emit | undefined;
  signal?: AbortSignal | undefined;
}
