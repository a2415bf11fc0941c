import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { secretsIn } from '../config/mask.js';
import type { Flag } from '../config/settings/setting.js';
import { gcloudCommand } from '../gcloud/gcloud.js';
import type { GkeStep, PlanContext } from './step.js';

type Invocation = Pick<GkeStep, 'kind' | 'place' | 'command' | 'files' | 'secrets'>;

export function clusterCommand(context: PlanContext, verb: string, flags: Flag[]): Invocation {
  return invocation(context, ['clusters', verb, context.name], flags);
}

export function poolCommand(context: PlanContext, verb: string, pool: string, flags: Flag[]): Invocation {
  return invocation(context, ['node-pools', verb, pool, `--cluster=${context.name}`], flags);
}

function invocation(context: PlanContext, head: string[], flags: Flag[]): Invocation {
  const files: Record<string, string> = {};
  const words = flags.map((entry) => {
    if (typeof entry === 'string') return entry;
    const content = asciiYaml(entry.file);
    const digest = createHash('sha256').update(content).digest('hex').slice(0, 12);
    const path = join(context.inputsFolder, `${digest}.yaml`);
    files[path] = content;
    return `${entry.flag}=${path}`;
  });
  const args = ['container', ...head, `--location=${context.location}`, ...words, '--async'];
  const secrets = secretsIn(flags.map((entry) => (typeof entry === 'string' ? undefined : entry.file)));
  const place = { name: context.name, location: context.location };
  return { kind: 'gke', place, command: gcloudCommand(context, args), files, secrets };
}

/** JSON that a YAML parser reads back unchanged: YAML folds or forbids some raw characters, and has no surrogate pairs. */
function asciiYaml(value: unknown): string {
  return JSON.stringify(value).replace(/[^\x20-\x7e]/gu, (character) => {
    return `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;
  });
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
