// What can be checked of the manual without a cluster. test/e2e/manual.test.ts runs its commands.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { commandFirst, findOption, splitAtDashes } from '../../src/cli/arguments.js';
import { createProgram } from '../../src/cli/program.js';
import { loadConfig } from '../../src/config/load.js';
import { memberConfigs } from '../../src/config/members.js';
import * as library from '../../src/index.js';
import { blocksIn, GUIDES, PAGES, proseIn, textOf, typedIn } from '../support/manual.js';
import { workspace } from './workspace.js';

const program = createProgram();

/** The files that the samples name. */
const SAMPLE_FILES = { 'crds.yaml': '', 'motd.txt': '', 'tune.sh': '', 'values.yaml': '' };

/** Flags that a page names on their own, and that belong to another program. */
const OTHERS_FLAGS = Object.values({
  gcloud: `--account --containerd-config-from-file --enable-dns-access --enable-k8s-tokens-via-dns --async
    --flags-file --format --labels --log-http --scopes --system-config-from-file`,
  kubectl: `--cert --context --filename --from-env-file --from-file -k --kustomize --overwrite --patch-file
    --server`,
  helm: '--kube-apiserver --kube-context',
  npm: '--ignore-scripts',
  soak: '--bin --brief --crowds --jobs --no-crowds --preload --seeds',
  placeholders: '--flag --no- --no-X --X',
}).flatMap((flags) => flags.split(/\s+/));

const spansIn = (page: string): string[] =>
  [...proseIn(textOf(page)).matchAll(/`([^`]+)`/g)].map(([, span = '']) => span.replace(/\s+/g, ' '));
const configsIn = (page: string): string[] =>
  blocksIn(textOf(page)).flatMap(({ language, code }) => (language === 'yaml' ? code : []));
const load = (sample: string) =>
  loadConfig({ cwd: workspace({ ...SAMPLE_FILES, 'gketest.yaml': sample }), env: {} });
const unnamedIn = (page: string, names: string[]): string[] =>
  names.filter((name) => !new RegExp(`\`(\\w+\\.|gketest )?${name}\\b`).test(textOf(page)));

/** What is wrong with a command line, given without `gketest`. */
function faultsOf(line: string): string[] {
  const { own } = splitAtDashes(line.replace(/"[^"]*"|'[^']*'/g, 'TEXT').split(/ +/));
  const { command, args } = commandFirst(program, own);
  const [word = ''] = args.slice(command === program ? 0 : 1);
  if (command.commands.length > 0 && /^[a-z]/.test(word)) return [`${line}: no command ${word}`];
  const exists = (flag: string): boolean =>
    command.commands.length > 0
      ? findOption(command, flag) !== undefined
      : command.options.some(({ long, short }) => flag === long || flag === short);
  const flags = own.flatMap((each) => /^--?[a-z][\w-]*/.exec(each) ?? []);
  return flags.filter((flag) => flag !== '--help' && !exists(flag)).map((flag) => `${line}: no ${flag}`);
}

test('a wrong command or flag is noticed', () => {
  const lines = ['create e2e', 'stock refill', 'status --nodes 2', '--sandbox run -q -- ls --all'];
  expect(lines.map((line) => faultsOf(line).length)).toEqual([1, 1, 1, 0]);
});

test.each(PAGES)('%s names only commands and flags that exist', (page) => {
  const spans = spansIn(page);
  const typed = blocksIn(textOf(page)).flatMap((block) =>
    block.language === 'yml' ? (block.code.match(/(?<=run: ).*/g) ?? []) : typedIn(block),
  );
  const calls = [...typed, ...spans].flatMap(
    (line) => line.replace(/ +#.*/, '').match(/(?<=(?:^|\(|&& |\w=\S+ )gketest )[^)|>]*/g) ?? [],
  );
  // `logs -f` is kubectl's, and `node -e` is Node's.
  const short = spans.filter((span) =>
    program.commands.some((each) => new RegExp(`^(?!kubectl|logs -f|node -e)${each.name()} .*-`).test(span)),
  );
  const alone = spans.flatMap((span) => /^--?[a-zA-Z][\w-]*/.exec(span) ?? []);
  expect([
    ...[...calls, ...short].flatMap(faultsOf),
    ...alone.filter((flag) => !findOption(program, flag) && ![...OTHERS_FLAGS, '--help'].includes(flag)),
  ]).toEqual([]);
});

test('the manual names every command and every flag', () => {
  const below = (command: Command): Command[] => command.commands.flatMap((each) => [each, ...below(each)]);
  const manual = PAGES.map(textOf).join('\n');
  const flags = below(program).flatMap(({ options }) => options.filter(({ hidden }) => !hidden));
  const commands = program
    .createHelp()
    .visibleCommands(program)
    .map((each) => each.name())
    .filter((name) => name !== 'help');
  expect(unnamedIn('docs/commands.md', commands)).toEqual([]);
  const isNamed = (flag: string | undefined): boolean => new RegExp(`[\` ]${flag}\\b(?!-)`).test(manual);
  expect(flags.flatMap(({ long, short }) => (isNamed(long) || isNamed(short) ? [] : long))).toEqual([]);
});

test('the config page names every key of a cluster, a pool and an add-on', () => {
  const { properties } = JSON.parse(textOf('config/gketest.schema.json'));
  const entries = [properties.pools, properties.addons].map(
    (map) => map.additionalProperties.anyOf[0].properties,
  );
  const keys = [properties, ...entries].flatMap(Object.keys);
  expect(keys.filter((key) => !textOf('docs/config.md').includes(`\`${key}\``))).toEqual([]);
});

test("the library's page names every export and every method", () => {
  const methods = [library.GkeCluster, library.GkeGroup]
    .flatMap((each) => [each, each.prototype])
    .flatMap(Object.getOwnPropertyNames)
    .filter((name) => !['constructor', 'length', 'prototype'].includes(name));
  expect(unnamedIn('docs/library.md', [...Object.keys(library), ...methods])).toEqual([]);
});

test.each(PAGES.filter((page) => configsIn(page).length > 0))('every config in %s is valid', async (page) => {
  for (const sample of configsIn(page)) await expect(load(sample), sample).resolves.toHaveProperty('pools');
});

test("the configs that people start from name no version that will expire, and fit a new project's SSD", async () => {
  const examples = readdirSync('docs/examples').flatMap((name) =>
    name.endsWith('.yaml') ? `docs/examples/${name}` : [],
  );
  const configs = await Promise.all([
    ...['README.md', ...GUIDES].flatMap(configsIn).map(load),
    ...['config/starter.yaml', ...examples].map((file) => loadConfig({ files: [file], env: {} })),
  ]);
  const clusters = configs.flatMap((each) =>
    each.clusters ? Object.values(memberConfigs(each, 'x')) : each,
  );
  expect(clusters.length).toBeGreaterThan(examples.length);
  for (const { version, pools } of clusters) {
    const disks = Object.values(pools).map(({ nodes = 1, autoscaling, diskSizeGb = 100 }) => {
      const most = autoscaling && ('max' in autoscaling ? autoscaling.max : autoscaling.totalMax);
      // An upgrade adds a node to each pool.
      return ((most || nodes) + 1) * diskSizeGb;
    });
    expect(version ?? '').not.toMatch(/\d/);
    expect(
      disks.reduce((sum, each) => sum + each, 0),
      JSON.stringify(pools),
    ).toBeLessThanOrEqual(250);
  }
});

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page: string): string[] {
  const headings = proseIn(textOf(page)).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(PAGES)('every link in %s leads to a file and a heading', (page) => {
  const links = proseIn(textOf(page)).match(/(?<=\]\()(?!https?:)[^)]+/g) ?? [];
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#');
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README leads to every page', () => {
  expect(PAGES.slice(1).filter((page) => !textOf('README.md').includes(`](${page})`))).toEqual([]);
});
