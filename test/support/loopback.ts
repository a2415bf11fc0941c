import { mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cacheHome } from '../../src/sandbox/tools/cache.js';
import { offlineEnv } from '../../src/sandbox/tools/offline.js';

const USER_SETTINGS = /^(GKETEST_.*|HELM_.*|XDG_(STATE|CONFIG|DATA)_HOME|KUBERNETES_SERVICE_.*)$/;

/** Names the folder of the preloaded gcloud, while there is one. */
export const PRELOADED = 'GKETEST_TEST_GCLOUD';

/** A whole environment whose home is in `folder`, with no credentials, where gcloud reaches only loopback. */
export function loopbackEnv(folder: string): NodeJS.ProcessEnv {
  const home = join(folder, 'home');
  const gcloudConfig = join(home, 'gcloud');
  mkdirSync(gcloudConfig, { recursive: true });
  const kept = Object.entries(offlineEnv(process.env)).filter(([name]) => !USER_SETTINGS.test(name));
  return {
    ...Object.fromEntries(kept),
    PATH: [process.env[PRELOADED], process.env.PATH].filter(Boolean).join(delimiter),
    HOME: home,
    CLOUDSDK_CONFIG: gcloudConfig,
    KUBECONFIG: join(home, 'kubeconfig'),
    // The installed tools stay in reach.
    XDG_CACHE_HOME: cacheHome(process.env),
  };
}
