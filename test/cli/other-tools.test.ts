import { expect, test } from 'vitest';
import { commandFirst } from '../../src/cli/arguments.js';
import { createProgram } from '../../src/cli/program.js';
import { usageError } from '../../src/cli/usage-error.js';

async function hintFor(line: string): Promise<string | undefined> {
  const program = createProgram();
  const { command, args } = commandFirst(program, line.split(' '));
  const error = await program.parseAsync(args, { from: 'user' }).catch((thrown) => thrown);
  return usageError(error, command, args).hint;
}

test.each([
  ['create cluster --name e2e', 'Did you mean deploy?'],
  ['--sandbox up', 'Did you mean deploy?'],
  ['container clusters create delete --num-nodes 3', 'Did you mean deploy?'],
  ['delete cluster --name e2e', 'Did you mean destroy?'],
  ['down', 'Did you mean destroy?'],
  ['delete nodegroup --cluster e2e', 'Did you mean deploy --prune?'],
  ['container node-pools delete db', 'Did you mean deploy --prune?'],
  ['create nodegroup', 'Add the pool to the config'],
  ['scale nodegroup --nodes 3', 'Did you mean resize?'],
  ['get clusters', 'Did you mean list?'],
  ['get kubeconfig', 'Did you mean kubeconfig?'],
  ['container clusters get-credentials e2e', 'Did you mean kubeconfig?'],
  ['container clusters describe e2e', 'Did you mean status?'],
  ['export logs', 'Did you mean logs?'],
  ['version', 'Did you mean --version?'],
  ['lsit', 'Did you mean list?'],
  ['deploy --name e2e', 'gketest deploy NAME'],
  ['destroy --name=e2e', 'gketest destroy NAME'],
  ['deploy --config kind.yaml', 'Did you mean -f (--file)?'],
  ['deploy --num-nodes=3', 'Did you mean --nodes?'],
  ['resize e2e --pool db --num-nodes 3', 'Did you mean --nodes?'],
  ['resize e2e --node-pool db --nodes 3', 'Did you mean --pool?'],
  ['resize e2e --pool db --max-nodes 3', 'Did you mean --max?'],
  ['upgrade e2e --cluster-version 1.34', 'Did you mean --to?'],
  ['destroy e2e --async', 'Did you mean --no-wait?'],
  ['list -o json', 'Did you mean --json?'],
  ['deploy --retain', 'Did you mean --keep-on-failure?'],
  ['deploy --disk-size 50', 'the key pools.default-pool.diskSizeGb'],
  ['deploy --nodes-max 5', 'the key pools.default-pool.autoscaling'],
  ['deploy --release-channel rapid', 'the key channel'],
  ['list --num-nodes 3', 'See gketest list --help.'],
])('"gketest %s" is answered with: %s', async (line, hint) => {
  expect(await hintFor(line)).toContain(hint);
});
