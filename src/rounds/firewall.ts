import { refuse } from '../config/faults.js';
import { projectIn } from '../config/location.js';
import type { Config } from '../config/types.js';
import type { Party } from '../model/firewall.js';
import type { Session } from '../model/session.js';
import { readRules } from '../observe/firewall.js';
import { planFirewall } from '../plan/firewall.js';
import type { Plan } from '../plan/step.js';

/** Plans a cluster's firewall rules. A config without the key leaves them alone, and costs no call. */
export async function prepareFirewall(
  session: Session,
  { config, peers = [] }: { config: Config; peers?: Party[] | undefined },
  own: Party,
): Promise<Plan> {
  const { scope } = session.gcloud;
  const wantsAny = Object.keys(config.firewall ?? {}).length > 0;
  if (!config.firewall || !(wantsAny || own.id)) return { steps: [] };
  const host = [own.networkConfig?.network, config.network, config.subnetwork]
    .map(projectIn)
    .find((project) => project && project !== scope.project);
  if (host && wantsAny) {
    refuse(
      `firewall: the network is a Shared VPC of project ${host}, where gketest makes and deletes nothing.`,
      'Remove the key. Set tags, and have rules for them made in that project.',
    );
  }
  const others = peers.filter(({ name }) => name !== own.name);
  return planFirewall(scope, config, [own, ...others], await readRules(session));
}
