import { DEFAULT_ACCOUNT } from '../environment.js';
import { effectOf, faultError, strikes, takeFault } from '../faults/armed.js';
import { randomHex } from '../ids.js';
import type { World } from '../world.js';

const REFRESH = { kind: 'token', changes: false } as const;

/** Whose bearer token this is, if it is still good. */
export function accountOf(world: World, token: string): string | undefined {
  if (token === world.secret) return DEFAULT_ACCOUNT;
  // Revoking them instead would outlast the fault: gcloud resends a request with the token that it just replaced.
  if (
    world.faults.some((fault) => effectOf(fault) === 'token-away' && !fault.skip && strikes(fault, REFRESH))
  )
    return undefined;
  const issued = world.tokens.get(token);
  return issued && issued.expiresAt > Date.now() ? issued.account : undefined;
}

/** OAuth's refresh grant. A refresh token is the daemon's secret, a colon and an account. */
export function grantToken(world: World, form: URLSearchParams): { account?: string; response: Response } {
  const refreshToken = form.get('refresh_token') ?? '';
  const account = refreshToken.slice(world.secret.length + 1);
  const known = account !== '' && refreshToken.startsWith(`${world.secret}:`);
  const fault = known && takeFault(world, REFRESH, ['login', 'token-away']);
  if (fault && effectOf(fault) === 'token-away') {
    // gcloud does not repeat a refresh after a 502, so one strike fails one call.
    const failure = {
      error: 'bad_gateway',
      error_description: faultError(fault, REFRESH).message,
    };
    return { response: Response.json(failure, { status: 502 }) };
  }
  if (!known || fault) {
    const refusal = { error: 'invalid_grant', error_description: 'Token has been expired or revoked.' };
    return { response: Response.json(refusal, { status: 400 }) };
  }
  for (const [token, { expiresAt }] of world.tokens) {
    if (expiresAt < Date.now()) world.tokens.delete(token);
  }
  const token = `ya29.sandbox-${randomHex(40)}`;
  const seconds = world.settings.tokenSeconds;
  world.tokens.set(token, { account, expiresAt: Date.now() + seconds * 1000 });
  const grant = { access_token: token, expires_in: seconds, token_type: 'Bearer', id_token: 'made-up' };
  return { account, response: Response.json(grant) };
}
