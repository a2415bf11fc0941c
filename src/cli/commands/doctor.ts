import type { Command } from 'commander';
import { GketestError } from '../../errors.js';
import type { Finding } from '../../library/doctor/finding.js';
import { readConfig } from '../config-options.js';
import { defineCommand } from '../define-command.js';
import { jsonOption, targetOptions } from '../options.js';
import { table } from '../render/table.js';

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'doctor',
    summary: 'check the tools, login, project and APIs',
    description:
      "Check gcloud, kubectl and helm, the login, the project, its APIs and the sandbox's tools, and say how to fix what is wrong. Changes and installs nothing.",
    examples: ['gketest doctor --project my-project', 'gketest doctor --sandbox'],
    options: [...targetOptions(), jsonOption()],
    action: async (session) => {
      const { flags, env, emit, signal } = session;
      const { diagnose } = await import('../../library/doctor/diagnose.js');
      const config = await readConfig(session);
      const checks = await diagnose(config, {
        sandbox: flags.sandbox,
        timeout: flags.timeout,
        env,
        onEvent: emit,
        signal,
      });
      const problems = checks.filter(({ status }) => status === 'problem');
      session.result({ ok: problems.length === 0, checks }, render(checks));
      if (problems.length === 0) return;
      throw new GketestError(
        'environment',
        `These checks failed: ${problems.map(({ name }) => name).join(', ')}.`,
        {
          hint: 'Apply their fixes, then run `gketest doctor` again.',
        },
      );
    },
  });
}

function render(checks: Finding[]): string {
  return table(
    checks.flatMap(({ status, name, detail, fix }) => [
      [status, name, detail],
      ...(fix ? [['', '', `Fix: ${fix}`]] : []),
    ]),
  );
}
