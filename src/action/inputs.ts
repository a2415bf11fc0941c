import type { ConfigFlags } from '../cli/config-options.js';
import { truthOf } from '../config/spellings.js';
import { GketestError } from '../errors.js';

export interface Inputs extends ConfigFlags {
  name: string | undefined;
  keepOnFailure: boolean;
}

/** The runner passes an input that was left out as empty text. */
export function input(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[`INPUT_${name.toUpperCase()}`]?.trim() || undefined;
}

/** The step's inputs, as the options that they stand for. None reaches a shell or is read as YAML. */
export function readInputs(env: NodeJS.ProcessEnv): Inputs {
  const lines = (name: string): string[] =>
    (input(env, name) ?? '').split('\n').flatMap((line) => line.trim() || []);
  const truth = (name: string): boolean | undefined => {
    const text = input(env, name);
    if (text === undefined) return undefined;
    const value = truthOf(text);
    if (value !== undefined) return value;
    throw new GketestError('bad-input', `The input ${name} is ${JSON.stringify(text)}.`, {
      hint: 'Write true or false.',
    });
  };
  return {
    name: input(env, 'name'),
    file: lines('config'),
    project: input(env, 'project'),
    location: input(env, 'location'),
    clusterVersion: input(env, 'version'),
    set: lines('set').map((literal) => ({ literal })),
    sandbox: truth('sandbox'),
    keepOnFailure: truth('keep-on-failure') ?? false,
  };
}
