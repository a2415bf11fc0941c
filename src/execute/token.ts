import { formatDuration } from '../config/duration.js';
import { writePortable } from '../kube/portable.js';
import { inside } from '../model/connect.js';
import { refOf } from '../model/session.js';
import type { StepOf } from '../plan/step.js';
import type { Turn } from './runner.js';

interface TokenRequest {
  spec: { expirationSeconds: number };
  status: { token: string; expirationTimestamp: string };
}

/** Asks for a service account's token, and writes the portable kubeconfig around it. */
export async function writeToken(
  { session, findings, report }: Turn,
  { place, command, seconds }: StepOf<'token'>,
): Promise<void> {
  const { site, signal, emit } = session;
  const reply = await report(() =>
    inside(session, place).kube.kubectl(command.slice(1), { signal, retry: true }),
  );
  const { spec, status }: TokenRequest = JSON.parse(reply);
  writePortable(site, refOf(session, place), status.token);
  findings.tokenExpiry = status.expirationTimestamp;
  if (spec.expirationSeconds >= seconds) return;
  const granted = formatDuration(spec.expirationSeconds * 1000);
  emit({
    type: 'warning',
    message: `The cluster grants a token for ${granted} at most. This one expires at ${status.expirationTimestamp}.`,
  });
}
