import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { replaceFile } from '../process/replace-file.js';
import { type Daemon, trustFolder } from './daemon/record.js';
import { OFFLINE_SETTINGS, offlineEnv } from './tools/offline.js';

export const DEFAULT_ACCOUNT = 'tester@sandbox.invalid';
/** Logs in by the credential file alone, as many CI jobs do. */
const NO_ACCOUNT = 'none';

/** All that gcloud needs to log in to the sandbox as `account`, and to contact nothing else. */
export function loginVariables(daemon: Daemon, account: string): Record<string, string> {
  return {
    ...OFFLINE_SETTINGS,
    CLOUDSDK_CONFIG: join(daemon.folder, 'gcloud'),
    ...(account !== NO_ACCOUNT && { CLOUDSDK_CORE_ACCOUNT: account }),
    CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE: credentialFile(
      daemon,
      account === NO_ACCOUNT ? DEFAULT_ACCOUNT : account,
    ),
    CLOUDSDK_AUTH_TOKEN_HOST: `${daemon.url}/token`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER: `${daemon.url}/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_SERVICEUSAGE: `${daemon.url}/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: `${daemon.url}/compute/v1/`,
    CLOUDSDK_CORE_DISABLE_FILE_LOGGING: 'true',
  };
}

/** The caller's environment, turned toward the sandbox. */
export function sandboxEnvironment(
  inherited: NodeJS.ProcessEnv,
  login: Record<string, string>,
  binFolder: string,
  daemon: Daemon,
): NodeJS.ProcessEnv {
  const path = (inherited.PATH ?? '').split(delimiter).filter((folder) => folder && folder !== binFolder);
  return {
    ...offlineEnv(inherited),
    ...login,
    PATH: [binFolder, ...path].join(delimiter),
    SSL_CERT_DIR: [
      ...new Set([
        trustFolder(daemon.folder),
        ...(inherited.SSL_CERT_DIR || '/etc/ssl/certs').split(delimiter),
      ]),
    ].join(delimiter),
    GKETEST_SANDBOX: '1',
    CLOUDSDK_CORE_PROJECT: 'sandbox',
    CLOUDSDK_COMPUTE_ZONE: 'us-east1-b',
  };
}

function credentialFile(daemon: Daemon, account: string): string {
  const path = join(daemon.folder, 'accounts', `${encodeURIComponent(account)}.json`);
  if (existsSync(path)) return path;
  const credential = {
    type: 'authorized_user',
    client_id: 'gketest-sandbox',
    client_secret: 'made-up',
    refresh_token: `${daemon.secret}:${account}`,
  };
  replaceFile(path, JSON.stringify(credential));
  return path;
}
