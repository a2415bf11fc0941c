import type { Command } from 'commander';
import { defineCommand, defineGroup } from '../define-command.js';
import { jsonOption } from '../options.js';
import { type FaultFlags, faultOptions, type StartFlags, startOptions } from './sandbox/options.js';

const actions = () => import('./sandbox/actions.js');

export function register(program: Command): void {
  const sandbox = defineGroup(program, {
    usage: 'sandbox',
    summary: 'control the offline GKE on this machine',
    description: 'Control the offline GKE on this machine. Any command given --sandbox starts it on demand.',
    examples: ['gketest --sandbox deploy demo', 'gketest sandbox status', 'gketest sandbox stop'],
  });
  defineCommand(sandbox, {
    usage: 'install',
    summary: 'fetch the tools that it needs, and start nothing',
    examples: ['gketest sandbox install'],
    options: [jsonOption()],
    action: async (session) => (await actions()).install(session),
  });
  defineCommand<StartFlags>(sandbox, {
    usage: 'start',
    summary: 'start it, or change its settings while it runs',
    examples: ['gketest sandbox start --operation-seconds 1 --operation-seconds createCluster=30'],
    options: [...startOptions(), jsonOption()],
    action: async (session) => (await actions()).start(session),
  });
  defineCommand(sandbox, {
    usage: 'status',
    summary: 'show whether it runs, with its clusters and faults',
    examples: ['gketest sandbox status --json'],
    options: [jsonOption()],
    action: async (session) => (await actions()).status(session),
  });
  defineCommand(sandbox, {
    usage: 'env',
    summary: 'print shell commands that point your own gcloud at it',
    examples: ['eval "$(gketest sandbox env)"'],
    options: [jsonOption()],
    action: async (session) => (await actions()).env(session),
  });
  defineCommand<FaultFlags>(sandbox, {
    usage: 'fault [kind]',
    summary: 'inject a fault, or list the kinds and those that are armed',
    examples: [
      'gketest sandbox fault stockout --location us-east1-b',
      'gketest sandbox fault lost-reply --request createPool --pool db --times 2',
      'gketest sandbox fault --clear',
    ],
    options: [...faultOptions(), jsonOption()],
    action: async (session, kind?: string) => (await import('./sandbox/fault.js')).fault(session, kind),
  });
  defineCommand(sandbox, {
    usage: 'stop',
    summary: 'stop it, and erase its clusters',
    examples: ['gketest sandbox stop'],
    options: [jsonOption()],
    action: async (session) => (await actions()).stop(session),
  });
}
