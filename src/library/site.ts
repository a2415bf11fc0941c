import { checkLocation, checkProject } from '../config/names.js';
import { GketestError } from '../errors.js';
import type { Site } from '../kube/site.js';
import { gketestHome } from '../process/home.js';
import type { Options } from './options.js';

export function usesSandbox({ sandbox, env = process.env }: Options): boolean {
  if (sandbox !== undefined) return sandbox;
  const value = env.GKETEST_SANDBOX?.trim().toLowerCase() ?? '';
  if (['1', 'true', 'yes'].includes(value)) return true;
  if (['', '0', 'false', 'no'].includes(value)) return false;
  // Guessing "off" would send a rehearsal to the real GKE.
  throw new GketestError('bad-input', `GKETEST_SANDBOX is ${JSON.stringify(value)}.`, {
    hint: 'Set it to 1 or 0.',
  });
}

/** Turns options into the environment that gcloud, kubectl and helm run in. */
export async function openSite(options: Options): Promise<Site> {
  const { env = process.env, signal, onEvent: emit = (): void => {} } = options;
  const home = gketestHome(env);
  if (!usesSandbox(options)) return { env, home, contextPrefix: 'gke', credentialEnv: {}, emit };
  const { connectSandbox } = await import('../sandbox/client.js');
  return { ...(await connectSandbox({ env, home, emit, signal })), contextPrefix: 'sandbox', emit };
}

/** The project that the options or gketest's own variable name. */
export function givenProject({ project, env = process.env }: Options): string | undefined {
  const given = project || env.GKETEST_PROJECT;
  if (given) checkProject(given);
  return given || undefined;
}

/** One location, or several with commas between them. */
export function givenLocations({ location, env = process.env }: Options): string[] {
  const given = (location || env.GKETEST_LOCATION || '').split(/[\s,]+/).filter(Boolean);
  given.forEach(checkLocation);
  return given;
}

/** For a call that takes one location, a list counts as none. */
export function givenLocation(options: Options): string | undefined {
  const [first, second] = givenLocations(options);
  return second ? undefined : first;
}
