import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/load.js';
import { load, refusal, SEEDED, workspace } from './workspace.js';

const USUAL = `version: 1.30
ttl: 1h30m
channel: regular
metadata:
  note: |
    é
    two
pools:
  db: {nodes: 3, spot: true, diskSizeGb: 100, taints: ["role=db:NoSchedule"]}
`;
const MEANING = {
  version: '1.30',
  ttl: '1h30m',
  channel: 'regular',
  metadata: { note: 'é\ntwo\n' },
  pools: {
    'default-pool': {},
    db: { nodes: 3, spot: true, diskSizeGb: 100, taints: ['role=db:NoSchedule'] },
  },
};

test.each(
  Object.entries({
    'as usual': USUAL,
    'CRLF and a byte-order mark': `\uFEFF${USUAL.replaceAll('\n', '\r\n')}`,
    'UTF-16': Buffer.from(`\uFEFF${USUAL}`, 'utf16le'),
    'UTF-16, big-endian, with no mark': Buffer.from(USUAL, 'utf16le').swap16(),
    'a Latin-1 comment': Buffer.concat([Buffer.from('# café\n', 'latin1'), Buffer.from(USUAL)]),
    'document markers': `%YAML 1.2\n---\n${USUAL}...\n---\n# nothing\n`,
    'anchors and merge keys': `x-a: &a {nodes: 9, spot: true}\n${USUAL.replace('spot: true', '<<: *a')}`,
    'empty values': `${USUAL}  default-pool:\nname:\nnetwork: ~\nproject: ""\naddons:\n`,
    'quoted numbers and yes': USUAL.replace('nodes: 3', 'nodes: "3"').replace('true', 'Yes'),
    'other spellings': USUAL.replace('1.30', 'v1.30')
      .replace('1h30m', '90m')
      .replace('regular', 'REGULAR')
      .replace('100', '100GB')
      .replace('["role=db:NoSchedule"]', 'role=db:NO_SCHEDULE'),
    'JSON with tabs': JSON.stringify({ $schema: 'x', ...MEANING }, null, '\t').replace('"1.30"', '1.30'),
  }),
)('a config means the same with %s', async (_, content) => {
  expect(await load(content)).toStrictEqual(MEANING);
});

test.each(['', '# nothing\n', '---\n', '{}'])('%j is the default cluster', async (content) => {
  expect(await load(content)).toStrictEqual({ pools: { 'default-pool': {} } });
});

test('text stays as typed', async () => {
  const { metadata } = await load(
    'metadata: {a: 007, b: 1.10, c: 2027-01-05, d: no, e: 1e3, 010: 0x1F, f: }',
  );
  expect(metadata).toEqual({ a: '007', b: '1.10', c: '2027-01-05', d: 'no', e: '1e3', '010': '0x1F', f: '' });
});

test('helm values have their types, except where a number would change the text', async () => {
  const values =
    '{a: 3, b: "3", c: 1.10, d: 007, e: False, f: no, g: null, h: [0.5, ""], i: 12345678901234567890}';
  const { addons } = await load(
    `addons: {x: {chart: oci://example.com/x, version: 1.10, values: ${values}}}`,
  );
  expect(addons?.x).toEqual({
    chart: 'oci://example.com/x',
    version: '1.10',
    values: {
      a: 3,
      b: '3',
      c: '1.10',
      d: '007',
      e: false,
      f: false,
      g: null,
      h: [0.5, ''],
      i: '12345678901234567890',
    },
  });
});

test.each([
  ['pools:\n\tdb: {}', /:2: .*tab.*Use spaces/],
  ['ttl: 1h\nname: a\nttl: 2h', /:3: ttl: is given twice, first on line 1/],
  ['name: a\n---\nname: b', /:3: A second YAML document/],
  ['name: a\nttl:2h\nversion: 1.33', /:2: There is no space after the colon/],
  ['name: a: b', /:1: .*Put it in quotes/],
  ['name: "a\nttl: 1h\n', /:1: A quote is opened/],
  ['name: a\n<<<<<<< HEAD\nttl: 1h\n', /:2: A merge conflict/],
  ['pools:\n\u00a0\u00a0db: {}', /:2: .*no-break/],
  ['name:\u00a0a\nttl: 1h', /:1: .*no-break/],
  ['name:\u00a0a', /:1: .*no-break/],
  ['pools:\n  db:\n    nodes:\u00a03', /pools.db: .*no-break/],
  ['pools:\n  db:\n    nodes:3', /pools.db: .*no space after the colon/],
  ['labels:\n  team=storage', /labels: .*followed by "="/],
  ['pools:\n  db:\n    autoscaling: 1:3', /autoscaling: .*Give its limits/],
  ['```yaml\nname: a\n```', /:1: A Markdown fence/],
  ['name: {{ branch }}', /:1: .*placeholder/],
  ['name: !ENV BRANCH', /:1: name: .*tag/],
  ['name: *gone', /:1: name: \*gone is an alias with no anchor/],
  ['labels: &loop {a: *loop}', /:1: .*no anchor/],
  ['- name: a', /:1: .*this is a list/],
  ['metadata:\n  __proto__: {polluted: 1}', /:2: __proto__ cannot be a key/],
  [Buffer.from('ttl: 1h\nmetadata: {a: café}', 'latin1'), /:2: metadata.a: .*Save the file as UTF-8/],
])('%j is refused with its line, cause and fix', async (content, message) => {
  expect(await refusal(load(content))).toMatch(message);
});

describe('for generated input', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('1.30', '007', 'no', 'null', '~', 'a,b=c'),
  );
  const pool = fc.record(
    {
      nodes: fc.nat(50),
      spot: fc.boolean(),
      metadata: fc.dictionary(fc.stringMatching(/^[A-Z0-9]{1,8}$/), text, { noNullPrototype: true }),
    },
    { requiredKeys: [], noNullPrototype: true },
  );
  const config = fc.record({
    version: fc.nat(40).map((minor) => `1.${minor}`),
    pools: fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), pool, { maxKeys: 4 }),
  });

  test('YAML, JSON and an object give the same config, and resolving it again changes nothing', async () => {
    const property = fc.asyncProperty(config, fc.integer({ min: -1, max: 3 }), async (given, flowLevel) => {
      const expected = { ...given, pools: { 'default-pool': {}, ...given.pools } };
      expect(await load(dump(given, { flowLevel }).replaceAll('\n', '\r\n'))).toEqual(expected);
      expect(await load(Buffer.from(`\uFEFF${JSON.stringify(given)}`, 'utf16le'))).toEqual(expected);
      expect(await resolveConfig(await resolveConfig(given, { env: {} }), { env: {} })).toEqual(expected);
    });
    await fc.assert(property, SEEDED);
  });

  test('a damaged file is read or refused by line, and never crashes the reader', async () => {
    const damage = fc.string({ unit: fc.constantFrom(...'\n\t :-[]{}&*!|>"\'#,?%<\\\0a1'), maxLength: 4 });
    const property = fc.asyncProperty(fc.nat(USUAL.length), fc.nat(6), damage, async (at, cut, added) => {
      await load(USUAL.slice(0, at) + added + USUAL.slice(at + cut)).catch((error) => {
        expect(error).toMatchObject({
          code: 'bad-input',
          message: expect.stringMatching(/gketest\.yaml:\d+: /),
        });
      });
    });
    await fc.assert(property, { ...SEEDED, numRuns: 600 });
  });
});

test('input past a limit is refused under a small heap, and standard input is read', () => {
  const levels = Array.from({ length: 30 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  const files = {
    'large.yaml': `# ${'x'.repeat(2_000_000)}`,
    'deep.yaml': `a: ${'['.repeat(20_000)}`,
    'aliases.yaml': ['x-0: &a0 [x]', ...levels].join('\n'),
    'long-aliases.yaml': `x-a: &a ${'x'.repeat(500_000)}\nb: [${'*a,'.repeat(1000)}]`,
    'flood.yaml': `a: [${'x,'.repeat(500_000)}]`,
    'pools.yaml': `pools: {${Array.from({ length: 201 }, (_, n) => `p${n}: {}`)}}`,
  };
  const cwd = workspace(files);
  const contents = `import { loadConfig } from './src/config/load.ts';
    for (const file of process.argv.slice(2))
      console.log(await loadConfig({ files: [file], env: {} }).then(({ name }) => name, ({ message }) => message));`;
  const outfile = join(cwd, 'load.mjs');
  buildSync({
    stdin: { contents, resolveDir: process.cwd() },
    bundle: true,
    format: 'esm',
    platform: 'node',
    outfile,
  });

  const command = ['--max-old-space-size=48', outfile, ...Object.keys(files), '-'];
  const output = execFileSync(process.execPath, command, { cwd, input: 'name: piped', encoding: 'utf8' });
  expect(output.trim().split('\n')).toEqual(
    [/over 1 MB/, /64 deep/, /50000 values/, /8 MB/, /50000 values/, /limit is 200/, /^piped$/].map(
      (message) => expect.stringMatching(message),
    ),
  );
});
