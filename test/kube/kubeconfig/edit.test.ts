import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkEditable, editKubeconfig } from '../../../src/kube/kubeconfig/edit.js';
import { withCluster } from '../../../src/kube/kubeconfig/merge.js';
import { readKubeconfig } from '../../../src/kube/kubeconfig/read.js';
import { run, start } from '../../../src/process/run.js';
import { sleep } from '../../../src/process/wait.js';
import { programOf, scratchFolder } from '../../process/scratch.js';
import { eventually } from '../../support/eventually.js';
import { testSite } from '../support/site.js';

const THEIRS = 'apiVersion: v1\nkind: Config\nusers:\n- name: theirs\n  user:\n    token: s3cret\n';
const MERGER = `import { editKubeconfig } from './kube/kubeconfig/edit.js';
  import { withCluster } from './kube/kubeconfig/merge.js';
  const [path, prefix, count] = process.argv.slice(2);
  for (let index = 0; index < count; index++) {
    const entry = { name: prefix + index, cluster: { server: 'x'.repeat(5000) }, user: {} };
    await editKubeconfig(path, (config) => withCluster(config, entry));
  }`;

function fileWith(content: string | Buffer): string {
  const path = join(scratchFolder(), 'config');
  writeFileSync(path, content);
  return path;
}
const merge = (path: string): Promise<void> =>
  editKubeconfig(path, (config) => withCluster(config, { name: 'ours', cluster: { server: 'x' }, user: {} }));
const usersIn = (path: string): unknown[] =>
  readKubeconfig(path).config.users?.map((user) => user?.name) ?? [];

test.each([
  ['nothing', '', []],
  ['only a comment', '# none yet\n---\n', []],
  ['null lists', 'clusters: null\ncontexts:\nusers: ~\npreferences: {}\n', []],
  ['a byte-order mark and CRLF', `\uFEFF${THEIRS.replaceAll('\n', '\r\n')}`, ['theirs']],
  ['UTF-16', Buffer.from(`\uFEFF${THEIRS}`, 'utf16le'), ['theirs']],
  ['document markers', `---\n${THEIRS}---\n`, ['theirs']],
  ['anchors', 'users:\n- &a {name: a, user: &u {token: t}}\n- {<<: *a, name: b, user: *u}\n', ['a', 'b']],
  ['JSON', '{\n\t"users": [{"name": "theirs", "user": {}}]\n}', ['theirs']],
])('a file with %s takes an entry that kubectl reads', async (_, content, others) => {
  const path = fileWith(content);
  await merge(path);
  const { stdout } = await run(['kubectl', `--kubeconfig=${path}`, 'config', 'get-users'], await testSite());
  expect(stdout.trim().split('\n').slice(1)).toEqual([...others, 'ours'].sort());
});

test('JSON stays JSON', async () => {
  const path = fileWith('{"kind": "Config"}');
  await merge(path);
  expect(JSON.parse(readFileSync(path, 'utf8'))['current-context']).toBe('ours');
});

test('values that YAML could reinterpret stay as they were typed', async () => {
  const values = [
    '007',
    '1.10',
    '1e3',
    '0x1F',
    '1_000',
    '12:30',
    'no',
    'y',
    'true',
    '2027-01-05',
    '9'.repeat(30),
  ];
  const lines = values.flatMap((value) => [`- ${value}`, `- "${value}"`, `- ${value}: key`]);
  const text = `extensions:\n${lines.join('\n')}\n`;
  const path = fileWith(text);
  await merge(path);
  expect(readFileSync(path, 'utf8')).toContain(text);
});

test.each([
  ['a syntax error', `${THEIRS}  oops: [\n`, /config:\d+: this kubeconfig cannot be read/],
  ['two documents', `${THEIRS}---\n${THEIRS}`, /several YAML documents/],
  ['a manifest', 'apiVersion: v1\nkind: Pod\n', /its kind is not Config/],
  ['plain text', 'export A=b\n', /not a mapping/],
  ['users as a mapping', 'users: {a: b}\n', /users is not a list/],
  ['bytes that are not text', Buffer.from([0x61, 0x3a, 0x20, 0xe9]), /cannot be read/],
])('a file with %s is named, not quoted, and left alone', async (_, content, message) => {
  const path = fileWith(content);
  const error = await merge(path).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'bad-input', message: expect.stringMatching(message) });
  expect(error.message).not.toContain('s3cret');
  expect(() => checkEditable(path)).toThrow(path);
  expect(readFileSync(path)).toEqual(Buffer.from(content));
});

test('a read-only file is refused and left alone', async () => {
  const path = fileWith(THEIRS);
  chmodSync(path, 0o444);
  expect(() => checkEditable(path)).toThrow('read-only');
  await expect(merge(path)).rejects.toMatchObject({ code: 'bad-input' });
  expect(readFileSync(path, 'utf8')).toBe(THEIRS);
});

test('what is not a regular file is never replaced by one', async () => {
  const path = join(scratchFolder(), 'pipe');
  await run(['mkfifo', path], { env: process.env });
  await expect(merge(path)).rejects.toThrow('not a regular file');
});

test('a link stays a link, and the file behind it keeps its mode', async () => {
  const [target, link] = [fileWith(THEIRS), join(scratchFolder(), 'link')];
  chmodSync(target, 0o640);
  symlinkSync(target, link);
  await merge(link);
  expect(usersIn(target)).toEqual(['theirs', 'ours']);
  expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o640]);
});

test('a link to a file that is yet to be made leads to a private one', async () => {
  const folder = scratchFolder();
  symlinkSync('new/config', join(folder, 'link'));
  await merge(join(folder, 'link'));
  expect(statSync(join(folder, 'new/config')).mode & 0o777).toBe(0o600);
});

test("an edit waits for kubectl's lock, and keeps what kubectl wrote", async () => {
  const path = fileWith('');
  writeFileSync(`${path}.lock`, '');
  const merging = merge(path);
  await sleep(100);
  writeFileSync(path, THEIRS);
  rmSync(`${path}.lock`);
  await merging;
  expect(usersIn(path)).toEqual(['theirs', 'ours']);
});

test('processes that merge at once, starting on a stale lock, all get their entries in', async () => {
  const [path, merger] = [fileWith(THEIRS), await programOf(MERGER)];
  writeFileSync(`${path}.lock`, '');
  utimesSync(`${path}.lock`, 1000, 1000);
  await Promise.all([...'abcd'].map((prefix) => run([...merger, path, prefix, '8'], { env: {} })));
  expect(new Set(usersIn(path)).size).toBe(33);
  expect(readdirSync(dirname(path))).toEqual(['config']);
});

test('a disk that takes only part of the file loses nothing', async () => {
  const [path, merger] = [fileWith(THEIRS), await programOf(MERGER)];
  const limited = ['/bin/sh', '-c', 'ulimit -f 2; exec "$@"', 'sh', ...merger, path, 'a', '1'];
  expect((await run(limited, { env: {} })).stderr).toContain(
    `${path} could not be written, and is unchanged`,
  );
  expect(readFileSync(path, 'utf8')).toBe(THEIRS);
  expect(readdirSync(dirname(path))).toEqual(['config']);
});

test('the file is whole at every moment, and after a kill', async () => {
  const path = fileWith(THEIRS);
  const writer = start([...(await programOf(MERGER)), path, 'a', '100000'], { env: {} });
  const seen = await eventually(() => usersIn(path).length > 20 && usersIn(path));
  await writer.stop('SIGKILL');
  expect(usersIn(path)).toEqual(expect.arrayContaining(['theirs', ...(seen || [])]));
});
