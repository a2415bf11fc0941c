// The steps inside a cluster: the role binding, pools' bootstraps, and add-ons.
import { poolChores } from '../addons/install/pool-records.js';
import { entriesOf, type InstallRecord } from '../addons/record.js';
import type { Workload } from '../addons/workload.js';
import type { Config } from '../config/types.js';
import type { Place } from '../gcloud/clusters.js';
import { BINDING, CREATE_BINDING } from '../kube/admin-binding.js';
import { inTurn, type Plan, type Step } from './step.js';

export interface Contents {
  /** The kubectl call that would bind the account, unless it is bound. */
  binding: string[] | undefined;
  record: InstallRecord;
  /** The keys of the workloads that are installed as wanted. */
  installed: string[];
}

export const EMPTY: Contents = { binding: CREATE_BINDING, record: new Map(), installed: [] };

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
  const chores = poolChores(config, record).map((chore): Step => {
    const { description, command } = chore;
    return { kind: 'chore', id: description, description, command, place, chore };
  });
  const installs = workloads.map((workload): Step => {
    const { key: id, title, after, command } = workload;
    const entry = record.get(id);
    const step = { kind: 'install', id, after, place, workload, entry, nodesUp } as const;
    return installed.includes(id)
      ? { ...step, description: `Wait for ${title}` }
      : { ...step, description: `Install ${title}`, command };
  });
  const { addons } = config;
  const unlisted = addons ? entriesOf(record, 'addon').flatMap(([name]) => (name in addons ? [] : name)) : [];
  const note = `Add-ons that the config no longer lists stay installed: ${unlisted.join(', ')}.`;
  return { steps: inTurn([bind, [...chores, ...installs]]), notes: unlisted.length > 0 ? [note] : [] };
}
