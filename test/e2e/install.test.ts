import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';
import { makeScratch, removeScratch } from '../support/scratch.js';

// A build, an install and a whole life cycle in one test take long on a busy machine.
vi.setConfig({ testTimeout: 900_000 });

const scratch = makeScratch();
const repository = folder('repository');
const gitUrl = `git+file://${repository}`;
const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
let npmEnv: NodeJS.ProcessEnv;
let tarball: string;
let sandbox: TestSandbox;

function folder(name: string): string {
  mkdirSync(join(scratch, name), { recursive: true });
  return join(scratch, name);
}

function project(name: string): string {
  writeFileSync(join(folder(name), 'package.json'), '{"private": true, "type": "module"}');
  return folder(name);
}

async function npm(cwd: string, ...args: string[]): Promise<string> {
  return (await execa('npm', args, { cwd, env: npmEnv, extendEnv: false })).stdout;
}

async function inSandbox(cwd: string, program: string, ...args: string[]): Promise<string> {
  const env = { ...sandbox.env, GKETEST_SANDBOX: '1' };
  return (await execa(program, args, { cwd, env, extendEnv: false })).stdout;
}

/** npm's packages come from the user's cache, but what npx installs stays out of it. */
async function privateNpmEnv(): Promise<NodeJS.ProcessEnv> {
  const outsideScripts = Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(local_|global_)?prefix|package_|lifecycle_)/.test(name),
  );
  const packages = join((await execa('npm', ['config', 'get', 'cache'])).stdout, '_cacache');
  mkdirSync(packages, { recursive: true });
  symlinkSync(packages, join(folder('npm-cache'), '_cacache'));
  return {
    ...Object.fromEntries(outsideScripts),
    // `npm test` puts this checkout's tools on PATH, where they would hide a missing dependency.
    PATH: process.env.PATH?.split(':')
      .filter((entry) => !entry.endsWith('node_modules/.bin'))
      .join(':'),
    npm_config_cache: folder('npm-cache'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
}

async function commitWorkingTree(): Promise<void> {
  const ignored = ['.git', 'dist', 'node_modules'];
  for (const name of readdirSync(packageFile()).filter((one) => !ignored.includes(one))) {
    cpSync(packageFile(name), join(repository, name), { recursive: true });
  }
  const git = execa({
    cwd: repository,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' },
    extendEnv: false,
  });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=test -c user.email=test@example.com commit --quiet --message=test`;
}

beforeAll(async () => {
  npmEnv = await privateNpmEnv();
  await commitWorkingTree();
  // Packing builds, so it happens in the copy: other tests are running this checkout's build.
  symlinkSync(packageFile('node_modules'), join(repository, 'node_modules'));
  await npm(repository, 'pack', '--pack-destination', scratch);
  tarball = join(scratch, `gketest-${version}.tgz`);
  sandbox = await startSandbox();
});

afterAll(async () => {
  await sandbox?.stop();
  await removeScratch(scratch);
});

test('the tarball holds the build, every file under config and the licences, and no sources', async () => {
  const listing = (await execa('tar', ['-tzf', tarball])).stdout.replace(/^package\//gm, '').split('\n');
  const config = (await execa('git', ['ls-files', 'config'], { cwd: repository })).stdout.split('\n');
  const notices = readFileSync(join(repository, 'dist', 'THIRD-PARTY-NOTICES.txt'), 'utf8');

  expect(listing).toEqual(
    expect.arrayContaining([...config, 'LICENSE', 'dist/THIRD-PARTY-NOTICES.txt', 'dist/types/index.d.ts']),
  );
  expect(listing.filter((path) => /^(src|test|\.ci)\//.test(path))).toEqual([]);
  expect(notices).toMatch(/===== zod .*=====\s+MIT License/);
});

test('installed globally from the tarball, it runs the life cycle, and its kubeconfig outlives it', async () => {
  const [prefix, elsewhere] = [folder('global'), folder('elsewhere')];
  const install = () => npm(elsewhere, 'install', '--global', '--prefix', prefix, tarball);
  const gketest = async (...args: string[]) =>
    JSON.parse(await inSandbox(elsewhere, join(prefix, 'bin', 'gketest'), ...args, '--json'));
  await install();

  const deployed = await gketest('deploy', 'packed', '--preset', 'minimal', '--cluster-version', '1.33');
  await gketest('resize', 'packed', '--pool', 'default-pool', '--nodes', '2');
  expect((await gketest('upgrade', 'packed')).version).toMatch(/^1\.34\./);

  await npm(elsewhere, 'uninstall', '--global', '--prefix', prefix, 'gketest');
  expect(existsSync(join(prefix, 'lib', 'node_modules', 'gketest'))).toBe(false);
  const { paths } = await ensureTools(['kubectl'], { env: sandbox.env, emit: () => {} });
  const nodes = await inSandbox(
    elsewhere,
    paths.kubectl,
    '--kubeconfig',
    deployed.kubeconfig,
    'get',
    'nodes',
    '-o',
    'name',
  );
  expect(nodes.split('\n')).toHaveLength(2);

  await install();
  expect(await gketest('destroy', 'packed')).toMatchObject({ status: 'deleted' });
});

const CONSUMER = `import { GkeCluster } from 'gketest';

await using cluster = await GkeCluster.deploy({ name: 'from-git', version: '1.33' }, { sandbox: true });
await cluster.resize('default-pool', 2);
await cluster.upgrade();
const { stdout } = await cluster.kubectl(['get', 'nodes', '--no-headers']);
console.log(stdout.trim());

// @ts-expect-error: proves that the types are not \`any\`
export const misuse = () => cluster.resize(2);
`;

async function compileConsumer(cwd: string): Promise<void> {
  writeFileSync(join(cwd, 'consumer.ts'), CONSUMER);
  const tsc = packageFile('node_modules', '.bin', 'tsc');
  await execa(tsc, ['--strict', '--target', 'es2022', '--module', 'nodenext', 'consumer.ts'], { cwd });
}

test('installed from the tarball as a dependency, it gives a project its types and its schema', async () => {
  const cwd = project('from-tarball');
  await npm(cwd, 'install', '--save-dev', tarball);

  await compileConsumer(cwd);
  const written = JSON.parse(await inSandbox(cwd, 'node_modules/.bin/gketest', 'init', '--json'));

  expect(written.schema).toBe('node_modules/gketest/config/gketest.schema.json');
  expect(JSON.parse(readFileSync(join(cwd, written.schema), 'utf8'))).toHaveProperty('properties.pools');
});

test('installed from a git URL as a dependency, it runs the life cycle', async () => {
  const cwd = project('from-git');
  await npm(cwd, 'install', '--save-dev', gitUrl);
  await compileConsumer(cwd);

  const nodes = await inSandbox(cwd, process.execPath, 'consumer.js');
  const { clusters } = JSON.parse(await inSandbox(cwd, 'node_modules/.bin/gketest', 'list', '--json'));

  expect(nodes.split('\n')).toEqual(Array(2).fill(expect.stringMatching(/ Ready .* v1\.34\./)));
  expect(clusters).not.toContainEqual(expect.objectContaining({ name: 'from-git' }));
});

test('npx runs it from a git URL, with its presets and charts', async () => {
  const args = ['exec', '--yes', '--', gitUrl, 'validate', '--preset', 'scylla-manager', '--json'];

  const { addons } = JSON.parse(await npm(folder('npx'), ...args));

  const shipped = Object.values<{ chart?: string }>(addons).flatMap(({ chart }) =>
    chart?.includes('_npx') ? [chart] : [],
  );
  expect(shipped).not.toEqual([]);
  for (const chart of shipped) expect(existsSync(join(chart, 'Chart.yaml')), chart).toBe(true);
});
