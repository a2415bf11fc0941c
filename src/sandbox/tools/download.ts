import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Response } from 'undici';
import { GketestError } from '../../errors.js';
import type { Progress } from '../../events.js';
import type { Release } from './releases.js';
import type { Web } from './web.js';

/** Downloads a release to `file`, going on from what is there, and checks its published checksum. */
export async function download(web: Web, release: Release, file: string, progress: Progress): Promise<void> {
  const { url, checksumUrl, readChecksum } = release;
  const checksum = readChecksum(await web.get(checksumUrl, (reply) => reply.text()));
  const hint = 'Nothing was installed. Check your mirror or proxy, and try again.';
  if (!checksum) {
    throw new GketestError('environment', `${web.locate(checksumUrl)} holds no checksum for the download.`, {
      hint,
    });
  }
  await mkdir(dirname(file), { recursive: true });
  const saved = (): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  for (;;) {
    const resumed = saved() > 0;
    await web.get(url, (reply) => save(reply, file, progress), saved);
    const actual = await digest(file, checksum.algorithm);
    if (actual === checksum.hex) return;
    await rm(file);
    // The fault may lie in the part that an earlier run left, so that gets a second go from the start.
    if (resumed) continue;
    const found = `its ${checksum.algorithm} is ${actual}, not ${checksum.hex}`;
    throw new GketestError(
      'environment',
      `${web.locate(url)} does not match its published checksum: ${found}.`,
      { hint },
    );
  }
}

async function save(reply: Response, file: string, progress: Progress): Promise<void> {
  // Nothing lies past what we have.
  if (reply.status === 416) return reply.body?.cancel();
  // A server that knows no ranges sends the whole file again.
  const handle = await open(file, reply.status === 206 ? 'a' : 'w');
  try {
    let done = (await handle.stat()).size;
    const length = Number(reply.headers.get('content-length'));
    const total = done + length;
    for await (const chunk of reply.body ?? []) {
      await handle.appendFile(chunk);
      done += chunk.length;
      progress(
        length ? `${Math.floor((done / total) * 10) * 10}% of ${Math.ceil(total / 1e6)} MB` : 'downloading',
      );
    }
  } finally {
    await handle.close();
  }
}

async function digest(file: string, algorithm: string): Promise<string> {
  const hash = createHash(algorithm);
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}
