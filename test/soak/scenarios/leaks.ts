// A cluster that will not go. The stage demands exit 15, and the command that removes it.
import type { Fault } from '../../../src/sandbox/faults/armed.js';
import { ownLabels } from '../seeding.js';
import { type Act, CONFIG, type Stage } from '../stage.js';
import { NAME } from '../strangers.js';

export async function leaks(stage: Stage): Promise<void> {
  const { dice, sandbox } = stage;
  stage.configure({ location: 'us-east1-b', waitFor: 'none' });
  const failing = {
    kind: dice.pick(['operation-error', 'failed-delete'] as const),
    request: 'deleteCluster',
  } as const;
  const fault = stage.oneOf<Fault>({
    'delete fails once': failing,
    'delete always fails': { ...failing, times: 'always' },
    'delete is refused': { kind: 'permission', request: 'deleteCluster', times: 'always' },
    'cluster is unreadable': { kind: 'permission', request: 'getCluster', times: 'always' },
  });
  const act = stage.oneOf<Act>({
    destroy: { line: `destroy ${CONFIG}` },
    gc: { line: 'gc' },
    run: { line: `run ${CONFIG}`, during: async () => {} },
    rollback: { line: `deploy ${CONFIG}`, faults: [{ kind: 'org-policy' }] },
  });
  if (/^(destroy|gc)/.test(act.line)) await sandbox.seedCluster(NAME, { labels: ownLabels('ours', -1) });
  const { left } = await stage.play({ ...act, faults: [...(act.faults ?? []), fault], removes: 'always' });
  stage.demand(fault.times || left.clusters.length === 0, 'leak', 'a delete that failed was not sent again');
}
