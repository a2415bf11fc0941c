// The steps inside a cluster: the role binding, pools' bootstraps, and add-ons.
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../addons/objects.js';
import { describedPools, entriesOf, entryWrite, type InstallRecord, keyOf } from '../addons/record.js';
import { loaderObjects } from '../addons/sources/loader.js';
import type { Workload } from '../addons/workload.js';
import type { Config } from '../config/types.js';
import type { Place } from '../gcloud/clusters.js';
import { BINDING, CREATE_BINDING } from '../kube/admin-binding.js';
import { inTurn, kubectlStep, type Plan, type Step } from './step.js';

export interface Contents {
  /** The kubectl call that would bind the account, unless it is bound. */
  binding: string[] | undefined;
  record: InstallRecord;
  /** By key, the live objects of each workload that is installed as wanted. */
  installed: Map<string, KubeObject[] | undefined>;
}

export const EMPTY: Contents = { binding: CREATE_BINDING, record: new Map(), installed: new Map() };

/** They go ahead while pools come up. `nodesUp` are the steps after which the nodes are there. */
export function planContents(
  place: Place,
  config: Config,
  workloads: Workload[],
  { binding, record, installed }: Contents,
  nodesUp: string[],
): Plan {
  const description = `Add the account to ${BINDING}`;
  const bind: Step[] = binding
    ? [{ kind: 'binding', id: 'binding', description, place, command: ['kubectl', ...binding] }]
    : [];
  const installs = workloads.map((workload): Step => {
    const { key: id, title, after, command } = workload;
    const found = { entry: record.get(id), installed: installed.get(id) };
    const step = { kind: 'install', id, after, place, workload, nodesUp, ...found } as const;
    return found.installed
      ? { ...step, description: `Wait for ${title}` }
      : { ...step, description: `Install ${title}`, command };
  });
  const { addons } = config;
  const unlisted = addons ? entriesOf(record, 'addon').flatMap(([name]) => (name in addons ? [] : name)) : [];
  const note = `Add-ons that the config no longer lists stay installed: ${unlisted.join(', ')}.`;
  return {
    steps: inTurn([bind, [...poolSteps(place, config, record), ...installs]]),
    notes: unlisted.length > 0 ? [note] : [],
  };
}

/** Keeps what the cluster holds for each pool in step with the config. */
function poolSteps(place: Place, config: Config, record: InstallRecord): Step[] {
  const call = (description: string, { args, input }: { args: string[]; input?: string }): Step =>
    kubectlStep(place, description, args, { input, patient: true });
  return describedPools(config).flatMap(([pool, { bootstrap, allowedPods }]) => {
    const steps: Step[] = [];
    const [allowed, loader] = [keyOf('allowed-pods', pool), keyOf('bootstrap', pool)];
    if (!isDeepStrictEqual(record.get(allowed)?.allowedPods, allowedPods)) {
      const description = `${allowedPods ? 'Record' : 'Forget'} the pods allowed on pool ${pool}`;
      steps.push(call(description, entryWrite(allowed, allowedPods && { allowedPods })));
    }
    if (bootstrap || !record.has(loader)) return steps;
    const { name, namespace } = loaderObjects(pool)[0].metadata;
    const args = ['delete', 'daemonset,configmap', name, `--namespace=${namespace}`, '--ignore-not-found'];
    return inTurn([
      ...steps,
      call(`Remove the bootstrap of pool ${pool}; what it did to the present nodes stays`, { args }),
      call(`Forget the bootstrap of pool ${pool}`, entryWrite(loader)),
    ]);
  });
}
