import { GcloudError } from '../gcloud/gcloud-error.js';
import { backoffMs, sleep } from '../process/wait.js';
import type { Turn } from './runner.js';

const RETRIES = 4;
/** Another change came between gcloud's read and its write, or is still under way. */
const CONTENDED = /labels fingerprint|is not ready/i;

/** Makes one change in Compute Engine. Each is harmless to repeat. False if its subject was there, or gone, already. */
export function changeCompute(
  { session: { gcloud, signal }, report }: Turn,
  { command }: { command: string[] },
): Promise<boolean> {
  const needless = command[3] === 'create' ? /already exists/ : /The resource '[^']+' was not found/;
  return report(async () => {
    for (let attempt = 0; ; attempt++) {
      try {
        await gcloud.send(command, { signal });
        return true;
      } catch (error) {
        if (!(error instanceof GcloudError)) throw error;
        if (needless.test(error.text)) return false;
        const passing = ['unknown-outcome', 'rate-limit'].includes(error.kind) || CONTENDED.test(error.text);
        if (!passing || attempt === RETRIES) throw error;
        await sleep(backoffMs(attempt, 1000), signal);
      }
    }
  });
}
