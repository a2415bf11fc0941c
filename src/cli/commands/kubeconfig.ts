import type { Command } from 'commander';
import { GketestError } from '../../errors.js';
import { defineCommand } from '../define-command.js';
import {
  dryRunOption,
  type Flags,
  jsonOption,
  kubeconfigOptions,
  targetOptions,
  textOption,
} from '../options.js';
import { showPlan } from '../render/plan.js';
import type { Session } from '../session.js';
import { attach, libraryOptions, userKubeconfig } from '../target.js';

interface KubeconfigFlags extends Flags {
  patch?: string;
}

/** gketest edits kubeconfigs itself, so these steps have no command. */
function showEdits(session: Session, descriptions: string[]): void {
  showPlan(session, { steps: descriptions.map((description) => ({ description, command: [] })) });
}

async function write(session: Session, name?: string): Promise<void> {
  const mergeInto = await userKubeconfig(session);
  const cluster = await attach(session, name, { userKubeconfig: mergeInto });
  if (session.flags.dryRun) {
    const merge = mergeInto ? [`Merge ${cluster.context} into ${mergeInto} and make it current`] : [];
    return showEdits(session, [`Write ${cluster.kubeconfig}`, ...merge]);
  }
  const info = await cluster.writeKubeconfig();
  session.result(info, info.kubeconfig);
}

async function patch(session: Session, file: string): Promise<void> {
  const { dryRun } = session.flags;
  const { openSite } = await import('../../library/site.js');
  const { patchKubeconfig } = await import('../../kube/kubeconfig/patch.js');
  const result = await patchKubeconfig(await openSite(libraryOptions(session)), file, { dryRun });
  const { path, patched, skipped } = result;
  for (const { user, reason } of skipped) {
    session.emit({ type: 'note', message: `User ${user} is left alone: ${reason}` });
  }
  if (dryRun)
    return showEdits(
      session,
      patched.map((user) => `Switch ${user} in ${path} to cached tokens`),
    );
  const lines = patched.map((user) => `Switched ${user} to cached tokens.`);
  session.result(result, lines.join('\n') || `No user in ${path} was changed.`);
}

export function register(program: Command): void {
  const forCluster = [...targetOptions(), ...kubeconfigOptions('merge the entry into')];
  defineCommand<KubeconfigFlags>(program, {
    usage: 'kubeconfig [name]',
    summary: "write a cluster's credentials, or patch a kubeconfig",
    description:
      "Write credentials for an existing cluster, merge them into your kubeconfig, and print the private file's path.",
    examples: [
      'gketest kubeconfig e2e',
      'export KUBECONFIG="$(gketest kubeconfig e2e --no-merge-kubeconfig)"',
      'gketest kubeconfig --patch ~/.kube/config',
    ],
    options: [
      textOption(
        '--patch <file>',
        'instead, switch the GKE users of this kubeconfig to cached tokens',
      ).conflicts(forCluster.map((option) => option.attributeName())),
      ...forCluster,
      dryRunOption(),
      jsonOption(),
    ],
    timings: 'line-and-json',
    action: async (session, name) => {
      const file = session.flags.patch;
      if (file === undefined) return write(session, name);
      if (name === undefined) return patch(session, file);
      throw new GketestError('bad-input', '--patch takes a file and no cluster name.', {
        hint: `Leave out ${name}: every GKE user in the file is switched.`,
      });
    },
  });
}
