import { type Command, Option } from 'commander';
import { defineCommand } from '../define-command.js';
import { changeOptions, type Flags, kubeconfigOptions } from '../options.js';
import { destroyedText } from '../render/destroyed.js';
import { showPlan } from '../render/plan.js';
import type { CliSession } from '../session.js';
import { libraryOptions, nameOf, readTarget, userKubeconfig } from '../target.js';

interface DestroyFlags extends Flags {
  wait: boolean;
  keepDisks?: boolean;
}

async function destroy(session: CliSession<DestroyFlags>, givenName?: string): Promise<void> {
  const { wait, keepDisks, dryRun } = session.flags;
  const target = await readTarget(session, givenName);
  const name = nameOf(target);
  const { GkeCluster } = await import('../../library/gke-cluster.js');
  const options = {
    ...libraryOptions(session, target),
    userKubeconfig: await userKubeconfig(session),
    wait,
    keepDisks,
  };
  if (dryRun) return showPlan(session, await GkeCluster.planDestroy(name, options));
  const result = await GkeCluster.destroy(name, options);
  session.result(result, destroyedText(result));
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'destroy [name]',
    summary: 'delete a cluster and what it leaves behind',
    description:
      'Delete a cluster, its load balancers, its firewall rules, the disks that are proven disposable, and its local files. ' +
      'A cluster that is already gone is no error.',
    examples: ['gketest destroy e2e', 'gketest destroy -f cluster.yaml --no-wait'],
    options: [
      new Option('--no-wait', 'return once GKE has accepted the delete; disks are left to gc --disks'),
      new Option('--keep-disks', "keep the disks of the cluster's volumes"),
      ...kubeconfigOptions('remove the entry from'),
      ...changeOptions(),
    ],
    timings: 'line-and-json',
    action: destroy,
  });
}
