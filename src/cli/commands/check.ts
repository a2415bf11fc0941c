import type { Command } from 'commander';
import { GketestError } from '../../errors.js';
import { defineCommand } from '../define-command.js';
import { jsonOption, targetOptions } from '../options.js';
import { prose } from '../output/wrap.js';
import type { Session } from '../session.js';
import { attachWithConfig } from '../target.js';

async function check(session: Session, name?: string): Promise<void> {
  const { cluster, config } = await attachWithConfig(session, name);
  const result = await cluster.check({ config });
  if (result.ok) return session.result(result, `Cluster ${cluster.name} is healthy.`);

  const { problems } = result;
  session.result(result, prose(problems.map(({ message }) => message).join('\n'), 2));
  const count = problems.length === 1 ? '1 problem' : `${problems.length} problems`;
  throw new GketestError('failed', `Cluster ${cluster.name} has ${count}.`, {
    hint: 'gketest logs saves its pods, events and logs.',
  });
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
