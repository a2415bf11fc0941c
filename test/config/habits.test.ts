// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a config's variables
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toPlain } from '../../src/config/layers.js';
import { loadConfig, resolveConfig } from '../../src/config/load.js';
import { fileLayer } from '../../src/config/read/file.js';
import { loadTarget } from '../../src/config/target.js';
import { expandVariables } from '../../src/config/variables.js';
import type { GketestEvent } from '../../src/events.js';
import { load, refusal, SEEDED, workspace } from './workspace.js';

describe('variables', () => {
  const env = { RUN_ID: '42', MINOR: '1.30', ZONES: 'us-east1-b,us-west1-a', EMPTY: '', WORD: 'null' };
  const expanded = (text: string, variables: NodeJS.ProcessEnv) =>
    toPlain(
      expandVariables(fileLayer({ text, lossy: false, origin: { source: '', folder: '' } }, []), variables),
    );

  test('fill in the name, project, location, version and labels, and nothing else', async () => {
    const content = `name: e2e-\${RUN_ID}
project: \${EMPTY:-ci-\${RUN_ID}}
location: ["\${ZONES}", "\${SPARE:-}"]
version: \${MINOR}
labels: {word: "\${WORD}", none: "\${UNSET:-}"}
metadata: {script: "echo \${UNSET}"}
addons: {a: {chart: "oci://example.test/a", values: {name: "\${RUN_ID}"}}}`;
    const place = { name: 'e2e-42', project: 'ci-42', location: ['us-east1-b', 'us-west1-a'] };
    expect(await load(content, { env })).toMatchObject({
      ...place,
      version: '1.30',
      labels: { word: 'null', none: '' },
      metadata: { script: 'echo ${UNSET}' },
      addons: { a: { values: { name: '${RUN_ID}' } } },
    });
    expect(await loadTarget({ env, cwd: workspace({ 'gketest.yaml': content }) })).toEqual(place);
  });

  test("fill in a member's keys too", () => {
    const text = 'clusters:\n  name:\n    version: ${MINOR}\n    network: ${MINOR}';
    expect(expanded(text, env)).toEqual({ clusters: { name: { version: '1.30', network: '${MINOR}' } } });
  });

  test('give their value as text, whatever it holds', () => {
    const text = fc.oneof(fc.string(), fc.constantFrom('${V}', '$&', '~', '{file: x}', 'a\nb: c'));
    const property = fc.property(
      text.filter((value) => value.trim() !== ''),
      (V) => void expect(expanded('labels:\n  a: ${V}', { V })).toEqual({ labels: { a: V } }),
    );
    fc.assert(property, SEEDED);
  });

  test('are each named when unset or empty, unless a later layer replaces the value', async () => {
    const content = 'name: e2e-${UNSET}-${EMPTY}\nproject: ${constructor}';
    expect(await refusal(load(content, { env }))).toMatchInlineSnapshot(`
      "The config has 3 faults:
        gketest.yaml:1: name: the variable UNSET is not set. Set it, or write \${UNSET:-default}.
        gketest.yaml:1: name: the variable EMPTY is empty. Set it, or write \${EMPTY:-default}.
        gketest.yaml:2: project: the variable constructor is not set. Set it, or write \${constructor:-default}."
    `);
    const replaced = { env: { GKETEST_CLUSTER: 'mine' }, sets: ['project=ours'] };
    expect(await load(content, replaced)).toMatchObject({ name: 'mine', project: 'ours' });
  });

  test('stop a command that needs the name, and no other', async () => {
    const sources = { env: {}, cwd: workspace({ 'gketest.yaml': 'name: e2e-${RUN_ID}\nversion: ${V}' }) };
    expect(await refusal(loadTarget(sources))).toMatch(
      /^gketest.yaml:1: name: the variable RUN_ID is not set/,
    );
    expect(await loadTarget({ ...sources, overrides: { name: 'e2e-7' } })).toEqual({ name: 'e2e-7' });
    expect(await loadTarget({ ...sources, nameless: true })).toEqual({});
  });

  test.each([
    ['name: e2e-${{ github.run_id }}', 'Write ${VAR} or ${VAR:-default}'],
    ['name: e2e-${RUN_ID-x}', 'Write ${VAR} or ${VAR:-default}'],
    ['name: e2e-${RUN_ID', 'Write ${VAR} or ${VAR:-default}'],
    ['labels: {team: db, run: ci-${RUN_ID}}', 'Put the value in quotes'],
    ['location: [${ZONES}]', 'Put the value in quotes'],
  ])('refuse %s', async (content, fix) => {
    expect(await refusal(load(content, { env }))).toContain(fix);
  });

  test('need braces, and a warning says so', async () => {
    const events: GketestEvent[] = [];
    await load('name: e2e-$RUN_ID', { env, emit: (event) => events.push(event) });
    expect(events).toContainEqual({ type: 'warning', message: expect.stringContaining('write ${RUN_ID}') });
  });

  test("are not read in an option or a program's object", async () => {
    expect((await load('', { env, sets: ['labels.a=${RUN_ID}'] })).labels?.a).toContain('run_id');
    expect((await resolveConfig({ labels: { a: '${RUN_ID}' } }, { env })).labels?.a).toContain('run_id');
  });
});

describe('--set-string', () => {
  test('takes a title that --set refuses, and --set says so', async () => {
    const literal = 'labels.title=[WIP] Fix login';
    expect(await refusal(load('', { sets: [literal] }))).toContain('use --set-string');
    expect((await load('', { sets: [{ literal }] })).labels?.title).toMatch(/wip.*fix-login$/);
  });

  test.each(['{file: gketest.yaml}', '"quoted"', 'null', 'true', '3', '', ' a=b\n'])(
    'keeps %j',
    async (text) => {
      const sets = [`metadata.a=${text}`, `addons.a.values.b=${text}`].map((literal) => ({ literal }));
      expect(await load('addons: {a: {chart: "oci://example.test/a"}}', { sets })).toMatchObject({
        metadata: { a: text },
        addons: { a: { values: { b: text } } },
      });
    },
  );
});

describe("a preset's chart", () => {
  const cwd = workspace({ 'helm/operator/Chart.yaml': '', 'operator.tgz': '' });
  const overridden = async (...sets: string[]) => {
    const sources = { cwd, env: {}, preset: 'scylla-manager' };
    const { addons } = await loadConfig({
      ...sources,
      sets: sets.map((set) => `addons.scylla-operator.${set}`),
    });
    return addons?.['scylla-operator'];
  };
  const kept = { namespace: 'scylla-operator', after: ['cert-manager'] };

  test.each([
    ['./helm/operator', join(cwd, 'helm/operator')],
    ['operator.tgz', join(cwd, 'operator.tgz')],
    ['oci://example.test/operator', 'oci://example.test/operator'],
  ])('loses its repo and version to %s', async (given, chart) => {
    expect(await overridden(`chart=${given}`)).toEqual({ ...kept, chart });
  });

  test('keeps a version that an option gives, before or after', async () => {
    const sets = ['version=2.0', 'chart=oci://example.test/operator'];
    for (const order of [sets, sets.toReversed()]) {
      expect(await overridden(...order)).toEqual({
        ...kept,
        chart: 'oci://example.test/operator',
        version: '2.0',
      });
    }
  });

  test('loses them in one member of a group, also when the result is read again', async () => {
    const chart = 'oci://example.test/operator';
    const content = `preset: scylla-manager\nclusters: {east: {addons: {scylla-operator: {chart: "${chart}"}}}}`;
    const config = await resolveConfig(await load(content), { env: {} });
    expect(config.clusters?.east?.addons?.['scylla-operator']).toEqual({ ...kept, chart });
  });

  test('keeps both for another name in the repository', async () => {
    expect(await overridden('chart=other')).toMatchObject({ repo: expect.any(String), version: 'v1.21.1' });
  });
});

test("an add-on's values files are relative to the config, and its URL is kept", async () => {
  const cwd = workspace({
    'ci/a.yaml': `addons:
  a: {chart: "oci://example.test/a", valuesFiles: values.yaml, wait: no}
  b: {manifest: "https://example.test/b.yaml?ref=1"}`,
    'ci/values.yaml': '',
  });
  const config = await loadConfig({ cwd, env: {}, files: ['ci/a.yaml'] });
  expect(config.addons).toMatchObject({
    a: { valuesFiles: [join(cwd, 'ci/values.yaml')], wait: false },
    b: { manifest: 'https://example.test/b.yaml?ref=1' },
  });
  expect(await resolveConfig(config, { env: {} })).toStrictEqual(config);
  const sets = ['addons.a.valuesFiles=[gone.yaml]', 'addons.b.valuesFiles=[ci/values.yaml]'];
  expect(await refusal(loadConfig({ cwd, env: {}, files: ['ci/a.yaml'], sets }))).toMatch(
    /gone.yaml does not exist.*\n.*addons.b.valuesFiles: is only for a chart/,
  );
});

test.each(['scylla', 'scylla-manager'])(
  "%s-dedicated differs only in having the makers' taint",
  async (preset) => {
    const sets = ['pools.scylla.taints=scylla-operator.scylladb.com/dedicated=scyllaclusters:NoSchedule'];
    expect(await load('', { preset: `${preset}-dedicated` })).toEqual(await load('', { preset, sets }));
  },
);

test("the starter names no version, and fits a new project's SSD quota in a region, with a surge node", async () => {
  const starter = readFileSync('config/starter.yaml', 'utf8');
  expect(starter).not.toMatch(/\b1\.\d\d\b/);
  const { nodes, diskSizeGb } = (await load(starter)).pools['default-pool'];
  expect((3 * nodes + 1) * diskSizeGb).toBeLessThanOrEqual(250);
});

test('an add-on in kube-system is refused for Autopilot', async () => {
  const content = 'autopilot: true\naddons: {a: {kubectl: [get, pods], namespace: kube-system}}';
  expect(await refusal(load(content))).toContain('addons.a.namespace: cannot apply to an Autopilot cluster');
});

test('a // line above a JSON config is named', async () => {
  expect(await refusal(load('// exported\n{\n  "name": "a"\n}'))).toMatch(/^gketest.yaml:1: .*comments/);
});

test.each([
  ['enableImageStreaming: true', /The nearest are imageStreaming, \w+, \w+\. .* goes in gcloudFlags\.$/],
  ['pools: {db: {bootDiskType: pd-ssd}}', /The nearest are diskType, \w+, \w+\. .* goes in gcloudFlags\.$/],
  ['addons: {a: {chartVersion: 1}}', /The nearest are version, chart, \w+\.$/m],
  ['ipRanges: {masters: /28}', /Here you can set nodes, pods or services\.$/],
])('the unknown key in %s gets a short answer', async (content, answer) => {
  expect(await refusal(load(content))).toMatch(answer);
});

test("a pool's key that is misspelt at the top level is named", async () => {
  expect(await refusal(load('machine_type: e2-small'))).toContain(
    'Did you mean machineType, a setting of a pool?',
  );
});
