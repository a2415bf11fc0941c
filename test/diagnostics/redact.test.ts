import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Redactor } from '../../src/diagnostics/redact.js';

const edge = (word: string) => `-----${word} RSA PRIVATE KEY-----`;

describe('text', () => {
  it.each([
    'Authorization: Bearer HIDDEN.abc',
    'headers=map[Authorization:[Basic HIDDEN==]]',
    '{"authorization":"Custom HIDDEN"}',
    'got ya29.HIDDEN-made-up-token',
    'eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.HIDDEN',
    'postgres://user:HIDDEN@db/shop',
    'GET /?access_token=HIDDEN&page=2',
    'AWS_SECRET_ACCESS_KEY=HIDDEN',
    '{"password" : "two HIDDEN words"}',
    String.raw`msg="{\"client_secret\":\"HIDDEN\"}"`,
    'mysql --password HIDDEN',
    "kubectl create secret generic s '--from-literal=pin=two HIDDEN words'",
    'kubectl create secret generic s --from-literal=pin=HIDDEN',
    'gcloud container clusters create c --metadata=note=HIDDEN',
    'client-key-data: LS0tLS1CRUdJTiHIDDEN',
    `${edge('BEGIN')}\n2027-01-05T10:00:00Z HIDDEN\n${edge('END')}`,
    `${edge('BEGIN')}\nHIDDEN, and the log ends`,
    `the log starts at HIDDEN\n${edge('END')}`,
  ])('loses the secret in %j', (text) => {
    expect(new Redactor().text(text)).not.toContain('HIDDEN');
  });

  it('keeps what explains a failure', () => {
    const text = 'secret "db" not found\ninvalid token for user ci\nGET https://example.test:8443/a@b 401\n';
    expect(new Redactor().text(`${text}${edge('BEGIN')}\nx\n${edge('END')}\n${text}`)).toBe(
      `${text}***\n${text}`,
    );
  });

  it('loses any value that has been learnt, wherever it is', () => {
    const property = fc.property(fc.stringMatching(/^[!-)+-~]{8,40}$/), fc.string(), (secret, around) => {
      const redactor = new Redactor();
      redactor.learn(`${secret}\n`);
      expect(redactor.text(around + secret + around)).not.toContain(secret);
    });
    fc.assert(property, { seed: 4 });
  });
});

describe("a Secret's entry", () => {
  const shown = (name: string, value: string) => {
    const redactor = new Redactor();
    redactor.learn(value, name);
    return redactor.text(`saw ${value}.`) === `saw ${value}.`;
  };

  it.each([
    ['username', 'postgres'],
    ['POSTGRES_USER', 'postgres\n'],
    ['rootUser', 'minioadmin'],
    ['dbname', 'orders'],
    ['host', 'db-rw.shop.svc'],
    ['namespace', 'kube-system'],
    ['AWS_ACCESS_KEY_ID', 'gketest'],
    ['accesskey', 'gketest'],
  ])('%s: %j stays readable', (name, value) => expect(shown(name, value)).toBe(true));

  it.each([
    ['password', 'postgres'],
    ['user-password', 'postgres'],
    ['token', 'letters'],
    ['token-name', 'letters'],
    ['pin', 'letters'],
    ['AWS_SECRET_ACCESS_KEY', 'letters'],
    ['accessKey', '9f86d081884c7d659a2f'],
    ['username', 'xK3mPq9ZtR'],
    ['endpoint', 'hooks.example.test/T0/abc'],
  ])('%s: %j is hidden', (name, value) => expect(shown(name, value)).toBe(false));
});

describe('a record', () => {
  it("loses whatever a custom resource keeps under a secret's name, and keeps references", () => {
    const references = { superuserSecret: { name: 'db', key: 'pin' }, tokenTtlSeconds: 60, replicas: 3 };
    const safe = new Redactor().record({
      ...references,
      credentials: { s3: { id: 'HIDDEN', key: 'HIDDEN' } },
      template: { stringData: { pin: 'HIDDEN' } },
      params: [{ name: 'admin-password', value: 'HIDDEN' }],
      password: 123456,
    });
    expect(JSON.stringify(safe)).not.toMatch(/HIDDEN|123456/);
    expect(safe).toMatchObject(references);
  });

  it("loses a cluster's credentials, machine metadata and registry headers", () => {
    const registryHosts = [{ hosts: [{ host: 'mirror', header: [{ key: 'X-Auth', value: ['HIDDEN'] }] }] }];
    const config = {
      metadata: { motd: 'HIDDEN' },
      containerdConfig: { registryHosts },
      machineType: 'e2-medium',
    };
    const cluster = { masterAuth: { clientKey: 'HIDDEN' }, nodeConfig: config, nodePools: [{ config }] };
    const safe = new Redactor().record(cluster);
    expect(JSON.stringify(safe)).not.toContain('HIDDEN');
    expect(safe.nodePools[0]?.config).toMatchObject({ metadata: { motd: '***' }, machineType: 'e2-medium' });
  });

  it("loses a pod's variables, secret arguments and copies of itself, and keeps references", () => {
    const annotations = {
      'kubectl.kubernetes.io/last-applied-configuration': '{"value":"HIDDEN"}',
      'kapp.k14s.io/original': '{"env":[{"name":"A","value":"HIDDEN"}]}',
      'example.test/api-key': 'HIDDEN',
    };
    const fromSecret = { name: 'B', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } };
    const container = {
      args: ['--db-password', 'HIDDEN', '--token=HIDDEN', '--port', '80'],
      env: [{ name: 'A', value: 'HIDDEN' }, fromSecret],
      readinessProbe: { httpGet: { httpHeaders: [{ name: 'X', value: 'HIDDEN' }] } },
    };
    const volumes = [{ secret: { secretName: 'tls' } }];
    const safe = new Redactor().record({
      metadata: { name: 'p', annotations },
      containers: [container],
      volumes,
    });
    expect(JSON.stringify(safe)).not.toContain('HIDDEN');
    expect(safe).toMatchObject({
      metadata: { name: 'p' },
      volumes,
      containers: [{ env: [{ name: 'A' }, fromSecret] }],
    });
    expect(safe.containers[0]?.args.slice(3)).toEqual(['--port', '80']);
  });
});
