// The keys and types of the file that gcloud's --containerd-config-from-file takes, as of gcloud 588.
import { refuse } from '../faults.js';
import { readChoice } from '../spellings.js';
import { boolean, formed, list, scalar, section, text } from './shapes.js';

const CAPABILITIES = ['HOST_CAPABILITY_PULL', 'HOST_CAPABILITY_RESOLVE', 'HOST_CAPABILITY_PUSH'];

// Its message never shows the value, which may be the secret itself.
const secretUri = scalar((uri) => {
  if (/^projects\/[^/\s]+\/(locations\/[^/\s]+\/)?secrets\/[^/\s]+\/versions\/[^/\s]+$/.test(uri)) return uri;
  return refuse('is not a Secret Manager reference.', 'Write projects/PROJECT/secrets/NAME/versions/1.');
});
const secret = section({ gcpSecretManagerSecretUri: secretUri }, ['gcpSecretManagerSecretUri']);
const address = formed(/^[^\s*]+$/, 'an address without wildcards', 'registry.example.com:5000');

// containerd's own files say `pull`.
const capability = scalar(
  (name) => readChoice(name.replace(/^(?=(pull|resolve|push)$)/i, 'HOST_CAPABILITY_'), CAPABILITIES),
  { enum: CAPABILITIES },
);

const host = section(
  {
    host: address,
    capabilities: list(capability),
    overridePath: boolean,
    dialTimeout: text,
    header: list(section({ key: text, value: list(text) }, ['key'])),
    ca: list(secret),
    client: list(section({ cert: secret, key: secret })),
  },
  ['host'],
);

const authority = section(
  {
    fqdns: list(address),
    gcpSecretManagerCertificateConfig: section({ secretURI: secretUri }, ['secretURI']),
  },
  ['fqdns', 'gcpSecretManagerCertificateConfig'],
);

export const containerd = section({
  privateRegistryAccessConfig: section({
    enabled: boolean,
    certificateAuthorityDomainConfig: list(authority).refine(
      (authorities) => authorities.length <= 5,
      'has more than 5 entries, the most that GKE takes. List hosts that share a CA in one entry.',
    ),
  }),
  writableCgroups: section({ enabled: boolean }),
  registryHosts: list(
    section(
      {
        server: address,
        hosts: list(host).refine(
          (hosts) => hosts.length <= 10,
          'has more than 10 hosts, the most that GKE takes for a server. Remove some.',
        ),
      },
      ['server'],
    ),
  ),
});
