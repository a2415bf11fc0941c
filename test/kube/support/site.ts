import { join } from 'node:path';
import type { GketestEvent } from '../../../src/events.js';
import type { Site } from '../../../src/kube/site.js';
import { ensureTools } from '../../../src/sandbox/tools/ensure.js';
import { scratchFolder } from '../../process/scratch.js';
import { loopbackEnv } from '../../support/loopback.js';

export const REF = { project: 'proj', location: 'us-east1-b', name: 'ci' };
export const CONTEXT = 'gke_proj_us-east1-b_ci';

export interface TestSite extends Site {
  folder: string;
  events: GketestEvent[];
}

/** A site whose home has an awkward name, with the real tools on PATH. */
export async function testSite(): Promise<TestSite> {
  const folder = scratchFolder();
  const env = loopbackEnv(folder);
  const { binFolder } = await ensureTools(['gcloud', 'kubectl', 'helm'], {
    env: process.env,
    emit: () => {},
  });
  const events: GketestEvent[] = [];
  return {
    env: { ...env, PATH: `${binFolder}:${env.PATH}` },
    home: join(folder, `Zoë's "home" $(x) [1]`),
    contextPrefix: 'gke',
    credentialEnv: {},
    emit: (event) => events.push(event),
    folder,
    events,
  };
}
