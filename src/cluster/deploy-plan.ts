import { planWorkloads } from '../addons/install/install.js';
import { type DeploySettings, newRunId } from '../commands/deploy.js';
import { madeUpName } from '../config/names.js';
import type { Config } from '../config/types.js';
import { connect, serverOf } from '../model/connect.js';
import { accessOf } from '../model/labels.js';
import type { PlanReport } from '../model/reports.js';
import { planContext, type Session } from '../model/session.js';
import { checkMachine, checkPlan } from '../observe/preflight.js';
import { planCreation } from '../plan/create.js';
import type { Permissions } from '../plan/pool/removals.js';
import { type Plan, shownSteps } from '../plan/step.js';
import { planUpdate } from '../plan/update.js';
import { withScope } from '../process/wait.js';
import { planAdminBinding } from './admin-binding.js';
import { survey } from './survey.js';
import { assertUsable, nameTaken } from './update.js';

/** What `deploy` would do. It shows a replacement that would be refused, and says so. */
export function planDeploy(
  outer: Session,
  config: Config,
  { exclusive, ...permissions }: Permissions & Pick<DeploySettings, 'exclusive'>,
): Promise<PlanReport> {
  return withScope(outer.signal, async ({ signal }) => {
    const session = { ...outer, signal };
    const { site, emit, owner } = session;
    const name = config.name ?? madeUpName(owner);
    const [found] = await Promise.all([survey(session, config, name), checkMachine(session, config)]);
    const {
      observed,
      locations: [location = ''],
    } = found;
    const cluster = observed?.cluster;
    let plan: Plan;
    if (observed) {
      if (exclusive) throw nameTaken(observed.cluster);
      assertUsable(session, observed.cluster);
      plan = planUpdate(planContext(session, observed.cluster), config, observed, {
        ...permissions,
        replace: true,
      });
    } else {
      const creation = { version: await found.versionIn(location), owner, run: newRunId() };
      plan = planCreation(planContext(session, { name, location }), config, creation);
    }
    await checkPlan(session, config, plan);
    const steps = shownSteps(plan);
    for (const message of plan.notes) emit({ type: 'note', message });
    if (
      !permissions.replace &&
      steps.some(({ changes }) => changes?.some((change) => change.class === 'new-pool'))
    ) {
      emit({
        type: 'warning',
        message: 'This plan replaces a pool, so deploy refuses it without --replace.',
      });
    }

    if ((config.waitFor ?? (cluster && accessOf(cluster).waitFor)) === 'none') return { steps };
    const isUp = cluster && cluster.status !== 'PROVISIONING' && serverOf(cluster, config.endpoint);
    const kube = isUp ? await connect(session, cluster, config) : undefined;
    const inside = await Promise.all([
      planAdminBinding(session, kube),
      planWorkloads(config, kube && { kube, env: site.env, emit, signal }, site.env),
    ]);
    return { steps: [...steps, ...inside.flat()] };
  });
}
