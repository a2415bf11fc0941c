import { type Command, Option } from 'commander';
import { readConfig } from '../config-options.js';
import { defineCommand } from '../define-command.js';
import { type DeployFlags, deployOptions, libraryDeployOptions, stockOption } from '../deploy-options.js';
import { dryRunOption, forceOption, jsonOption, kubeconfigOptions } from '../options.js';
import { deployedText } from '../render/cluster.js';
import { showPlan } from '../render/plan.js';
import type { CliSession } from '../session.js';
import { userKubeconfig } from '../target.js';

async function deploy(session: CliSession<DeployFlags>, name?: string): Promise<void> {
  const config = await readConfig(session, name);
  const { GkeCluster } = await import('../../library/gke-cluster.js');
  const { writeStepOutputs } = await import('../output/step-outputs.js');
  const options = {
    ...(await libraryDeployOptions(session, config)),
    userKubeconfig: await userKubeconfig(session),
  };
  if (session.flags.dryRun) return showPlan(session, await GkeCluster.plan(config, options));

  const { deployAny } = await import('../../library/deploy.js');
  const info = await deployAny(config, options);
  await writeStepOutputs(session, info);
  session.result(info, deployedText(info));
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'deploy [name]',
    summary: 'create a cluster, or bring it in line with its config',
    description:
      'Create a cluster and its pools, write credentials, and wait until it is ready. ' +
      'Run again, it finishes what is missing and applies changed settings. With no name anywhere, it makes one up.',
    examples: [
      'gketest deploy e2e --project my-project --location us-east1-b --nodes 3',
      'gketest deploy -f cluster.yaml --set pools.db.nodes=5 --dry-run',
      'gketest --sandbox deploy demo --preset scylla',
    ],
    options: [
      ...deployOptions(),
      stockOption(),
      new Option('--replace', 'delete and recreate a pool whose change needs that'),
      new Option('--prune', 'delete pools that the config no longer lists'),
      ...kubeconfigOptions('merge the entry into'),
      forceOption(),
      dryRunOption(),
      jsonOption(),
    ],
    timings: 'line-and-json',
    action: deploy,
  });
}
