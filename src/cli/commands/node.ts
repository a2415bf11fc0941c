import { type Command, Option } from 'commander';
import { GketestError } from '../../errors.js';
import { defineCommand, defineGroup } from '../define-command.js';
import { changeOptions, type Flags } from '../options.js';
import type { CliSession } from '../session.js';
import { perform, readTarget } from '../target.js';

interface ReplaceFlags extends Flags {
  drain?: boolean;
  wait: boolean;
}

const EXAMPLES = ['gketest node replace e2e gke-e2e-db-1a2b3c4d-x7k2 --drain'];

async function replace(session: CliSession<ReplaceFlags>, ...operands: string[]): Promise<void> {
  const [node, name] = operands.toReversed();
  if (node === undefined) {
    throw new GketestError('bad-input', 'No node is named.', { hint: `For example: ${EXAMPLES[0]}` });
  }
  const { replaceNode } = await import('../../commands/replace-node.js');
  const { onCluster } = await import('../../observe/find.js');
  await perform(
    session,
    await readTarget(session, name),
    onCluster(replaceNode, node, session.flags),
    ({ oldNode, newNode, pool, zone }) => {
      const outcome = newNode === null ? 'its successor is requested' : `${newNode} has taken its place`;
      return `${oldNode} is deleted, and ${outcome} in pool ${pool}, zone ${zone}.`;
    },
  );
}

export function register(program: Command): void {
  const node = defineGroup(program, {
    usage: 'node',
    summary: "replace one of a cluster's machines",
    examples: EXAMPLES,
  });
  defineCommand(node, {
    usage: 'replace [name] [node]',
    summary: 'replace one machine with a new one',
    description: "Delete one node's machine, add a new one in the same zone, and wait until that is Ready.",
    examples: EXAMPLES,
    options: [
      new Option('--drain', 'evict its pods first'),
      new Option('--no-wait', 'return once the new machine is requested'),
      ...changeOptions(),
    ],
    timings: 'line-and-json',
    action: replace,
    // Commander cannot make only the first of two operands optional.
  }).usage('[options] [name] <node>');
}
