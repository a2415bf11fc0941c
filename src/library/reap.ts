import type { Claim, Orders } from '../custody/claims.js';
import { reap } from '../custody/reap.js';
import type { Emit } from '../events.js';
import { call } from './environment.js';

/** Works in the very site of the process that gave the orders. Opening it afresh could start a sandbox. */
export function reapClaim(
  { site, scope }: Orders,
  claim: Claim,
  { env, emit, signal }: { env: NodeJS.ProcessEnv; emit: Emit; signal: AbortSignal },
): Promise<string> {
  const options = { env, signal, sandbox: site.contextPrefix === 'sandbox', gcloudTrack: scope.track };
  const settings = { project: scope.project, account: undefined, location: undefined };
  const environment = { options, site: { ...site, env, emit }, settings };
  return call(environment, {}, (session) => reap(session, claim));
}
