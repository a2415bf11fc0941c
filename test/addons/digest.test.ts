import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { workloadsDigest } from '../../src/addons/sources/desired.js';
import { loadConfig } from '../../src/config/load.js';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { loopbackEnv } from '../support/loopback.js';
import { chartFiles } from './chart-server.js';
import { type Files, folderWith } from './files.js';
import { configMap } from './manifests.js';

const CHECKOUT: Files = {
  'gketest.yaml': `pools: {db: {bootstrap: tune.sh}}
addons:
  plain: {manifest: plain.yaml}
  chart: {chart: ./chart, valuesFiles: [values.yaml], after: [plain]}
  remote: {chart: a, repo: "https://example.test", version: 1}
  filed: {kubectl: [create, configmap, a, --from-file=key=data.txt]}
  kustomized: {kubectl: [apply, -k, overlay]}`,
  'tune.sh': 'true',
  'plain.yaml': configMap('plain'),
  ...Object.fromEntries(
    Object.entries(chartFiles('a', '1.0.0')).map(([name, text]) => [`chart/${name}`, text]),
  ),
  'values.yaml': 'a: 1',
  'data.txt': 'one',
  'overlay/kustomization.yaml': { resources: ['../base'] },
  'base/kustomization.yaml': { resources: ['map.yaml'] },
  'base/map.yaml': configMap('map'),
};

/** Of a new checkout, at a path of its own. */
async function digestWith(files: Files = {}, sets: string[] = []): Promise<string> {
  const cwd = folderWith({ ...CHECKOUT, ...files });
  const base = loopbackEnv(join(cwd, 'user'));
  const { binFolder } = await ensureTools(['kubectl'], { env: base, emit: () => undefined });
  const env = { ...base, PATH: binFolder + delimiter + base.PATH };
  return workloadsDigest(await loadConfig({ cwd, env, sets }), { env });
}

test('it is the same at another path, with another timeout and with a manifest spelt another way', async () => {
  const respelt = { 'plain.yaml': `# A comment.\n${JSON.stringify(configMap('plain'), null, 2)}` };
  expect(await digestWith(respelt, ['addons.plain.timeout=1h'])).toBe(await digestWith());
});

test('it changes with each file, and with each setting that changes what is built', async () => {
  const digests = await Promise.all([
    digestWith(),
    digestWith({ 'tune.sh': 'false' }),
    digestWith({ 'plain.yaml': configMap('other') }),
    digestWith({ 'chart/values.yaml': 'b: 1' }),
    digestWith({ 'values.yaml': 'a: 2' }),
    digestWith({ 'data.txt': 'two' }),
    digestWith({ 'base/map.yaml': configMap('other') }),
    ...['remote.version=2', 'plain.namespace=b', 'plain.wait=false', 'chart.after=[]', 'filed=false'].map(
      (set) => digestWith({}, [`addons.${set}`]),
    ),
  ]);
  expect(new Set(digests).size).toBe(digests.length);
});
