import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { type Bundle, bundleBootstrap } from '../../src/addons/sources/bootstrap-bundle.js';
import { packageFile } from '../../src/package-files.js';
import { run } from '../../src/process/run.js';
import { type Files, folderWith, writeFiles } from './files.js';

const BOOT_ID = 'proc/sys/kernel/random/boot_id';

/** A temporary root, where entering the node's namespaces changes nothing. */
function fakeNode() {
  const root = folderWith({
    [BOOT_ID]: 'first boot',
    'bin/nsenter': '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n',
    'work folder/.keep': '',
    runs: '',
  });
  const load = ({ archive, checksum, entry }: Bundle) => {
    writeFiles(root, { 'bundle.tar.gz': archive });
    const args = [join(root, 'bundle.tar.gz'), checksum, join(root, 'work folder'), entry];
    const env = { PATH: `${root}/bin:${process.env.PATH}`, GKETEST_ROOT: root, CONTAINER_ONLY: 'set' };
    return run(['sh', packageFile('config/bootstrap/loader.sh'), ...args], { env });
  };
  return { root, load, runs: () => readFileSync(join(root, 'runs'), 'utf8') };
}

const bundle = (files: Files) => bundleBootstrap(folderWith(files));
const noting = (word: string) => bundle({ 'my tune.sh': `printf '${word} ' >>../../runs` });

describe('the loader', () => {
  it('runs a script once per boot and content', async () => {
    const { root, load, runs } = fakeNode();
    const [one, two] = [await noting('one'), await noting('two')];
    for (const next of [one, one, two, two]) expect((await load(next)).exitCode).toBe(0);
    expect(runs()).toBe('one two ');
    writeFiles(root, { [BOOT_ID]: 'second boot' });
    for (const next of [two, two]) await load(next);
    expect(runs()).toBe('one two two ');
  });

  it("runs a folder's bootstrap.sh among its files, with the node's environment", async () => {
    const { root, load } = fakeNode();
    await load(await bundle({ 'bootstrap.sh': 'true', stale: '' }));
    const deep = `${'folder/'.repeat(20)}données.txt`;
    const { stdout } = await load(
      await bundle({
        'bootstrap.sh': `#!/bin/sh\n./other.sh; cat ${deep}; echo "[$CONTAINER_ONLY]"`,
        'other.sh': '#!/bin/sh\necho other',
        [deep]: 'deep\n',
      }),
    );
    expect(stdout).toBe('other\ndeep\n[]\nbootstrap.sh succeeded.\n');
    expect(existsSync(join(root, 'work folder/files/stale'))).toBe(false);
  });

  it('runs nothing when the checksum is wrong or the archive is cut short', async () => {
    const { load, runs } = fakeNode();
    const good = await noting('ran');
    for (const archive of [(await noting('another')).archive, good.archive.subarray(0, 40)]) {
      expect(await load({ ...good, archive })).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining('Nothing was run'),
      });
    }
    expect(runs()).toBe('');
  });

  it("passes on a failing script's output and exit code, and tries it again", async () => {
    const { load, runs } = fakeNode();
    const failing = await bundle({ 'tune.sh': 'printf x >>../../runs; echo no such disk >&2; exit 7' });
    for (const expected of ['x', 'xx']) {
      expect(await load(failing)).toMatchObject({
        exitCode: 7,
        stderr: 'no such disk\ntune.sh failed with exit code 7.\n',
      });
      expect(runs()).toBe(expected);
    }
  });
});

describe('a bundle', () => {
  it("is the same whatever the files' dates, order and place", async () => {
    const other = folderWith({ b: 'b', '.git/HEAD': 'ignored', 'bootstrap.sh': 'true' });
    symlinkSync(join(folderWith({ a: 'a' }), 'a'), join(other, 'a'));
    utimesSync(join(other, 'b'), 1000, 1000);
    expect(await bundleBootstrap(other)).toEqual(await bundle({ 'bootstrap.sh': 'true', a: 'a', b: 'b' }));
  });

  it('is measured after compression', async () => {
    expect((await bundle({ 'a.sh': '#'.repeat(3_000_000) })).archive.length).toBeLessThan(10_000);
  });

  it.each<[string, Files, RegExp]>([
    ['too large', { 'a.sh': 'true', blob: randomBytes(1200 * 1024) }, /is 120\d KiB compressed; .* 1016 KiB/],
    ['without a clear first script', { 'a.sh': '', 'b.sh': '' }, /has no bootstrap.sh/],
    ['empty', {}, /has no bootstrap.sh/],
    ['with Windows line endings', { 'a.sh': '#!/bin/sh\r\ntrue\r\n' }, /Windows line endings/],
    ['with an overlong name', { 'a.sh': '', ['x'.repeat(101)]: '' }, /too long/],
  ])('is refused when %s', async (_case, files, message) => {
    await expect(bundle(files)).rejects.toMatchObject({
      code: 'bad-input',
      message: expect.stringMatching(message),
    });
  });
});
