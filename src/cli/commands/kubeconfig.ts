import { type Command, Option } from 'commander';
import { GketestError } from '../../errors.js';
import { defineCommand } from '../define-command.js';
import {
  dryRunOption,
  type Flags,
  forceOption,
  jsonOption,
  kubeconfigOptions,
  targetOptions,
  textOption,
} from '../options.js';
import { showPlan } from '../render/plan.js';
import type { CliSession } from '../session.js';
import { libraryOptions, perform, readTarget, userKubeconfig } from '../target.js';

interface KubeconfigFlags extends Flags {
  patch?: string;
  portable?: boolean;
  ttl?: string;
}

async function write(session: CliSession, name?: string): Promise<void> {
  const { writeKubeconfig } = await import('../../commands/kubeconfig.js');
  const mergeInto = await userKubeconfig(session);
  await perform(
    session,
    await readTarget(session, name),
    (inner, target) => writeKubeconfig(inner, target, mergeInto),
    ({ kubeconfig }) => kubeconfig,
  );
}

async function portable(session: CliSession<KubeconfigFlags>, name?: string): Promise<void> {
  const { writePortableKubeconfig } = await import('../../commands/portable-kubeconfig.js');
  const { onCluster } = await import('../../observe/find.js');
  const command = onCluster(writePortableKubeconfig, session.flags.ttl);
  await perform(session, await readTarget(session, name), command, ({ kubeconfig }) => kubeconfig);
}

async function patch(session: CliSession, file: string): Promise<void> {
  const { dryRun } = session.flags;
  const { openSite } = await import('../../library/site.js');
  const { patchKubeconfig } = await import('../../kube/kubeconfig/patch.js');
  const result = await patchKubeconfig(await openSite(libraryOptions(session)), file, { dryRun });
  const { path, patched, skipped } = result;
  for (const { user, reason } of skipped) {
    session.emit({ type: 'note', message: `User ${user} is left alone: ${reason}` });
  }
  const steps = patched.map((user) => ({
    description: `Switch ${user} in ${path} to cached tokens`,
    command: [],
  }));
  if (dryRun) return showPlan(session, { steps });
  const lines = patched.map((user) => `Switched ${user} to cached tokens.`);
  session.result(result, lines.join('\n') || `No user in ${path} was changed.`);
}

export function register(program: Command): void {
  const forCluster = [
    new Option('--portable', 'instead, write a file that works without gcloud, and merge nothing').conflicts(
      'kubeconfig',
    ),
    textOption('--ttl <duration>', 'with --portable, how long the file works (default: 4h)'),
    ...targetOptions(),
    ...kubeconfigOptions('merge the entry into'),
    forceOption(),
  ];
  defineCommand<KubeconfigFlags>(program, {
    usage: 'kubeconfig [name]',
    summary: "write a cluster's credentials, or patch a kubeconfig",
    description:
      "Write credentials for an existing cluster, merge them into your kubeconfig, and print the private file's path.",
    examples: [
      'gketest kubeconfig e2e',
      'export KUBECONFIG="$(gketest kubeconfig e2e --no-merge-kubeconfig)"',
      'gketest kubeconfig e2e --portable --ttl 2h',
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
      const { patch: file, ttl } = session.flags;
      if (session.flags.portable) return portable(session, name);
      if (ttl !== undefined) {
        throw new GketestError('bad-input', 'Only a portable kubeconfig has a --ttl.', {
          hint: "Add --portable. To move the cluster's own expiry, use `gketest extend`.",
        });
      }
      if (file === undefined) return write(session, name);
      if (name === undefined) return patch(session, file);
      throw new GketestError('bad-input', '--patch takes a file and no cluster name.', {
        hint: `Leave out ${name}: every GKE user in the file is switched.`,
      });
    },
  });
}
