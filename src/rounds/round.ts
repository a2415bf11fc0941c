import type { Workload } from '../addons/workload.js';
import type { Config } from '../config/types.js';
import type { Execution } from '../execute/execute.js';
import type { Place } from '../gcloud/clusters.js';
import type { Findings } from '../model/findings.js';
import type { Party } from '../model/firewall.js';
import type { Plan } from '../plan/step.js';
import type { UpdateSettings } from '../plan/update.js';

/** One cluster, as a deploy wants it. */
export interface Wish extends UpdateSettings {
  config: Config;
  workloads: Workload[];
  /** The members of its group, for firewall rules. */
  peers?: Party[];
}

/** A cluster has been observed and planned for. Nothing has been refused, and nothing has changed. */
export interface Round extends Execution {
  place: Place;
  plan: Plan;
  findings: Partial<Findings>;
  /** The `gketest-run` label, if the plan creates the cluster. */
  run?: string;
  /** The API was out of reach, so the steps inside the cluster are left to another round. */
  partial?: boolean;
}
