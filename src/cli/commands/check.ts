import type { Command } from 'commander';
import { GketestError } from '../../errors.js';
import { defineCommand } from '../define-command.js';
import { jsonOption, targetOptions } from '../options.js';
import { prose } from '../output/wrap.js';
import type { CliSession } from '../session.js';
import { perform, readTargetAndConfig } from '../target.js';

async function check(session: CliSession, name?: string): Promise<void> {
  const { checkHealth } = await import('../../commands/check.js');
  const { observe } = await import('../../observe/sizes.js');
  const { target, config } = await readTargetAndConfig(session, name);
  let count = 0;
  await perform(
    session,
    target,
    async (inner, named) => checkHealth(inner, await observe(inner, named), config),
    ({ problems }) => {
      count = problems.length;
      return (
        prose(problems.map(({ message }) => message).join('\n'), 2) || `Cluster ${target.name} is healthy.`
      );
    },
  );
  if (count === 0) return;
  throw new GketestError(
    'failed',
    `Cluster ${target.name} has ${count === 1 ? '1 problem' : `${count} problems`}.`,
    {
      hint: 'gketest logs saves its pods, events and logs.',
    },
  );
}

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'check [name]',
    summary: "check a cluster's health and where its pods run",
    description:
      'Check that nodes are Ready and on their version, that pods are Ready or completed, and that no pod runs ' +
      'on a pool whose allowedPods it does not match. Exits 1 if not.',
    examples: ['gketest check e2e', 'gketest check -f cluster.yaml --json'],
    options: [...targetOptions(), jsonOption()],
    timings: 'line-and-json',
    action: check,
  });
}
