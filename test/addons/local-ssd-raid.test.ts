import { existsSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { run } from '../../src/process/run.js';
import { type Files, folderWith, writeFiles } from './files.js';

// Stand-ins for the disk tools. A device is a file that holds its signature as NAME=value lines.
const TOOLS = {
  blkid: `for device; do :; done; [ -s "$device" ] || exit 2
    if [ "$2" = -o ]; then sed -n "s/^$5=//p" "$device"; else cat "$device"; fi`,
  findmnt: 'grep -qF -- "$2" "$R/run/mounts" 2>/dev/null',
  mount: 'echo mount >>"$R/did"; echo "$5 $6" >>"$R/run/mounts"',
  udevadm: 'true',
  'apt-get': 'case $* in *install*xfsprogs) echo xfsprogs >>"$R/did"; cp "$R/mkfs.xfs" "$R/bin/";; esac',
  mdadm: `echo "mdadm$1" >>"$R/did"; touch "$R/dev/md127"
    for disk; do case $disk in */nvme*)
      printf 'TYPE=linux_raid_member\\nLABEL=any:gketest-ssd\\n' >"$disk"
      mkdir -p "$R/sys/class/block/\${disk##*/}/holders/md127";; esac; done`,
};
const MKFS = `echo "mkfs \${4##*/}" >>"$R/did"; printf 'TYPE=xfs\\nLABEL=%s\\nUUID=1234\\n' "$3" >"$4"`;

function fakeNode(signatures: string[], more: Files = {}) {
  const root = realpathSync(
    folderWith({
      ...Object.fromEntries(
        Object.entries(TOOLS).map(([name, text]) => [`bin/${name}`, `#!/bin/sh\n${text}\n`]),
      ),
      'mkfs.xfs': `#!/bin/sh\n${MKFS}\n`,
      'dev/disk/by-id/google-persistent-disk-0': 'TYPE=ext4',
      ...more,
    }),
  );
  // The machine's own disk tools must be out of reach, so PATH gets nothing else but these.
  for (const name of ['readlink', 'mkdir', 'rmdir', 'sed', 'cat', 'grep', 'cp', 'touch']) {
    symlinkSync(existsSync(`/bin/${name}`) ? `/bin/${name}` : `/usr/bin/${name}`, join(root, 'bin', name));
  }
  for (const [index, signature] of signatures.entries()) {
    writeFiles(root, { [`dev/nvme0n${index}`]: signature });
    symlinkSync(`../../nvme0n${index}`, join(root, `dev/disk/by-id/google-local-nvme-ssd-${index}`));
  }
  return {
    root,
    async prepare() {
      writeFiles(root, { did: '' });
      const env = { PATH: join(root, 'bin'), GKETEST_ROOT: root, R: root };
      const result = await run(['/bin/sh', packageFile('config/bootstrap/local-ssd-raid.sh')], { env });
      return { ...result, did: readFileSync(join(root, 'did'), 'utf8').split('\n').filter(Boolean) };
    },
    reboot: (...lost: string[]) => {
      for (const folder of ['run', ...lost]) rmSync(join(root, folder), { recursive: true });
    },
  };
}

describe('the RAID script', () => {
  it('joins blank disks once, and only mounts them after a reboot', async () => {
    const { prepare, reboot, root } = fakeNode(['', '', '']);
    expect(await prepare()).toMatchObject({
      exitCode: 0,
      did: ['xfsprogs', 'mdadm--create', 'mkfs md127', 'mount'],
      stdout: `${root}/dev/md127 is mounted at ${root}/run/gketest/volumes/1234.\n`,
    });
    expect(await prepare()).toMatchObject({ exitCode: 0, did: [] });
    reboot();
    expect(await prepare()).toMatchObject({ exitCode: 0, did: ['mount'] });
    reboot('sys');
    expect(await prepare()).toMatchObject({ exitCode: 0, did: ['mdadm--assemble', 'mount'] });
  });

  it('uses a single disk without an array', async () => {
    const { prepare, reboot } = fakeNode(['']);
    expect(await prepare()).toMatchObject({ exitCode: 0, did: ['xfsprogs', 'mkfs nvme0n0', 'mount'] });
    reboot();
    expect(await prepare()).toMatchObject({ exitCode: 0, did: ['mount'] });
  });

  it.each<[string, string[], Files, RegExp]>([
    ['a file system', ['', 'TYPE=ext4'], {}, /nvme0n1 may hold data/],
    ['a partition table', ['PTTYPE=gpt'], {}, /may hold data/],
    ["somebody else's XFS", ['TYPE=xfs\nLABEL=theirs'], {}, /may hold data/],
    [
      "GKE's own array",
      ['TYPE=linux_raid_member\nLABEL=node:0', ''],
      { 'sys/class/block/nvme0n0/holders/md0': '' },
      /in use by .*md0/,
    ],
    ['no local SSD', [], {}, /no local NVMe SSD/],
  ])('changes no disk on a node with %s', async (_case, signatures, more, message) => {
    const { exitCode, stderr, did } = await fakeNode(signatures, more).prepare();
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringMatching(message) });
    expect(did.filter((action) => action !== 'xfsprogs')).toEqual([]);
  });

  it('leaves a mounted disk alone', async () => {
    const { prepare, root } = fakeNode(['']);
    writeFiles(root, { 'run/mounts': `${root}/dev/nvme0n0 /mnt/disks/ssd0` });
    expect(await prepare()).toMatchObject({
      exitCode: 1,
      did: ['xfsprogs'],
      stderr: expect.stringContaining('is mounted'),
    });
  });
});
