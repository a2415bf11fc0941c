import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { GketestError } from '../errors.js';

const HOW_TO_GET: Record<string, string> = {
  gcloud: 'Install the Google Cloud CLI: https://cloud.google.com/sdk/docs/install',
  kubectl:
    'Install it with `gcloud components install kubectl`, or see https://kubernetes.io/docs/tasks/tools/',
  helm: 'Install it: https://helm.sh/docs/intro/install/',
};

/** Explains why a program never started. */
export function startFailure(program: string, cwd: string | undefined, code: unknown): GketestError {
  if (cwd && !existsSync(cwd)) {
    return new GketestError('environment', `Cannot run ${program} in ${cwd}: there is no such folder.`);
  }
  if (code !== 'ENOENT') {
    const hint = code === 'EACCES' ? 'Check that it is a program and that you may execute it.' : undefined;
    return new GketestError('environment', `Cannot start ${program}: ${code}.`, { hint });
  }
  const where = program.includes('/') ? '' : ' on PATH';
  return new GketestError('environment', `${program} was not found${where}.`, {
    hint: HOW_TO_GET[basename(program)] ?? 'Check its name, and that it is installed.',
  });
}
