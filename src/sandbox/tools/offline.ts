const CLOSED_PORT = '127.0.0.1:9';

const APIS = [
  'CONTAINER',
  'COMPUTE',
  'SERVICEUSAGE',
  'CLOUDRESOURCEMANAGER',
  'IAM',
  'IAMCREDENTIALS',
  'STORAGE',
  'LOGGING',
  'SECRETMANAGER',
];

/** Settings that keep gcloud on loopback. An API that is not pointed elsewhere fails at a closed port. */
export const OFFLINE_SETTINGS: Record<string, string> = {
  CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false',
  // Without this, gcloud still probes the metadata server, to fill in its User-Agent.
  CLOUDSDK_METRICS_ENVIRONMENT: 'loopback',
  GCE_METADATA_ROOT: CLOSED_PORT,
  GCE_METADATA_HOST: CLOSED_PORT,
  GCE_METADATA_IP: CLOSED_PORT,
  NO_GCE_CHECK: 'True',
  CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
  CLOUDSDK_SURVEY_DISABLE_PROMPTS: 'true',
  CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
  CHECKPOINT_DISABLE: '1',
  CLOUDSDK_AUTH_TOKEN_HOST: `http://${CLOSED_PORT}/token`,
  ...Object.fromEntries(
    APIS.map((api) => [`CLOUDSDK_API_ENDPOINT_OVERRIDES_${api}`, `http://${CLOSED_PORT}/`]),
  ),
};

const LEADS_OUTSIDE = /^(CLOUDSDK_.*|GOOGLE_APPLICATION_CREDENTIALS|(HTTPS?|ALL)_PROXY)$/i;

/** `env` with the offline settings, and without the user's gcloud settings, credentials and proxies. */
export function offlineEnv(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !LEADS_OUTSIDE.test(name));
  return { ...Object.fromEntries(kept), ...OFFLINE_SETTINGS };
}
