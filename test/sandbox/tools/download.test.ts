import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { cachePath, releaseFolder } from '../../../src/sandbox/tools/cache.js';
import { ensureTools, SANDBOX_TOOLS } from '../../../src/sandbox/tools/ensure.js';
import { releaseArch } from '../../../src/sandbox/tools/releases.js';
import { bareMachine } from './machine.js';
import { KUBECTL_PATH, type Mishap, startMirror } from './mirror.js';

const PART = 50_000;

async function mirroredMachine() {
  const machine = bareMachine();
  const mirror = await startMirror(machine.folder);
  machine.env.GKETEST_TOOLS_MIRROR = mirror.url;
  const partial = `${releaseFolder(machine.env, 'kubectl')}.download`;
  /** Sends the first part of the file, and calls `then` once that is on the client's disk. */
  const sendPart =
    (then: Mishap): Mishap =>
    async (response, whole) => {
      response.writeHead(200, { 'content-length': whole.length }).write(whole.subarray(0, PART));
      await vi.waitFor(() => expect(statSync(partial).size).toBe(PART), { timeout: 120_000 });
      then(response, whole);
    };
  return {
    ...machine,
    mirror,
    partial,
    sendPart,
    ranges: () =>
      mirror.requests.filter(({ url }) => url?.endsWith('/kubectl')).map(({ headers }) => headers.range),
    kubectlSays: async () =>
      (await execa((await ensureTools(['kubectl'], machine.options)).paths.kubectl)).stdout,
    async interruptDownload(): Promise<void> {
      const stop = new AbortController();
      mirror.mishaps.push(sendPart(() => stop.abort()));
      const installing = ensureTools(['kubectl'], { ...machine.options, signal: stop.signal });
      await expect(installing).rejects.toMatchObject({ name: 'AbortError' });
    },
  };
}

test("with no conda installer, every tool is its makers' build, downloaded once and with progress", async () => {
  const { options, mirror, events, env } = await mirroredMachine();

  const { binFolder } = await ensureTools(SANDBOX_TOOLS, options);
  await ensureTools(SANDBOX_TOOLS, options);

  for (const name of SANDBOX_TOOLS)
    expect((await execa(join(binFolder, name))).stdout).toBe(`released ${name}`);
  expect(mirror.requests).toHaveLength(2 * SANDBOX_TOOLS.length);
  expect(events).toContainEqual(expect.objectContaining({ type: 'step-progress', detail: '100% of 1 MB' }));
  expect(readdirSync(cachePath(env, 'releases')).filter((name) => name.endsWith('.download'))).toEqual([]);
});

test.each([
  ['does not match its checksum', KUBECTL_PATH, /kubectl does not match its published checksum/],
  ['has no checksum', `${KUBECTL_PATH}.sha256`, /kubectl\.sha256 holds no checksum/],
])('a download that %s is not installed', async (_, path, message) => {
  const { mirror, kubectlSays, env } = await mirroredMachine();
  mirror.files.set(path, '<html>Sign in to use this network</html>');

  await expect(kubectlSays()).rejects.toMatchObject({
    code: 'environment',
    message: expect.stringMatching(message),
  });
  expect(readdirSync(cachePath(env, 'releases'))).toEqual([]);
});

test('a dropped connection and a 503 are followed by a request for the rest', async () => {
  const { mirror, sendPart, kubectlSays, ranges } = await mirroredMachine();
  mirror.mishaps.push(
    sendPart((response) => response.destroy()),
    (response) => response.writeHead(503).end(),
  );

  expect(await kubectlSays()).toBe('released kubectl');
  expect(ranges()).toEqual([undefined, `bytes=${PART}-`, `bytes=${PART}-`]);
});

test('the run after an interrupted one goes on where that stopped', async () => {
  const { interruptDownload, kubectlSays, ranges } = await mirroredMachine();
  await interruptDownload();

  expect(await kubectlSays()).toBe('released kubectl');
  expect(ranges()).toEqual([undefined, `bytes=${PART}-`]);
});

test('a server that knows no ranges makes an interrupted download start again', async () => {
  const { interruptDownload, mirror, kubectlSays, ranges } = await mirroredMachine();
  await interruptDownload();
  mirror.mishaps.push((response, whole) => response.end(whole));

  expect(await kubectlSays()).toBe('released kubectl');
  expect(ranges()).toHaveLength(2);
});

test.each([PART, 10 * PART])(
  'a spoilt partial download of %i bytes is fetched again from the start',
  async (size) => {
    const { interruptDownload, partial, kubectlSays, ranges } = await mirroredMachine();
    await interruptDownload();
    writeFileSync(partial, Buffer.alloc(size));

    expect(await kubectlSays()).toBe('released kubectl');
    expect(ranges()).toEqual([undefined, `bytes=${size}-`, undefined]);
  },
);

test('a redirect is followed', async () => {
  const { mirror, kubectlSays } = await mirroredMachine();
  mirror.mishaps.push((response) => response.writeHead(302, { location: KUBECTL_PATH }).end());

  expect(await kubectlSays()).toBe('released kubectl');
});

test('a download goes through the proxy, unless NO_PROXY names its host', async () => {
  const { env, options, mirror, folder } = await mirroredMachine();
  const proxy = await startMirror(folder);
  env.HTTP_PROXY = proxy.host;

  await ensureTools(['kubectl'], options);
  expect(proxy.requests.at(-1)?.url).toBe(mirror.url + KUBECTL_PATH);
  expect(mirror.requests).toEqual([]);

  env.NO_PROXY = 'localhost,127.0.0.1';
  await ensureTools(['helm'], options);
  expect([proxy.requests.length, mirror.requests.length]).toEqual([2, 2]);
});

test('when nothing can be downloaded, the error says what is missing and the ways to get it', async () => {
  const { env, options, mirror: proxy } = await mirroredMachine();
  env.GKETEST_TOOLS_MIRROR = 'https://127.0.0.1:2';
  env.https_proxy = `http://${proxy.host}`;

  await expect(ensureTools(['kubectl', 'etcd'], options)).rejects.toMatchObject({
    code: 'environment',
    message: expect.stringMatching(
      /^Cannot download https:.*403.*\nThe sandbox still lacks kubectl 1\.34\.3, etcd 3\.4\.16\.$/,
    ),
    hint: expect.stringMatching(/HTTPS_PROXY.*GKETEST_TOOLS_MIRROR.*PATH.*micromamba/),
  });
  expect(proxy.requests[0]).toMatchObject({ method: 'CONNECT', url: '127.0.0.1:2' });
});

test("a mirror's password is sent, and never shown", async () => {
  const { env, options, mirror, events } = await mirroredMachine();
  env.GKETEST_TOOLS_MIRROR = `http://ci:made%40up@${mirror.host}/elsewhere/`;

  const error = await ensureTools(['kubectl'], options).catch((thrown) => thrown);

  expect(error.message).toContain(`http://${mirror.host}/elsewhere${KUBECTL_PATH}.sha256: HTTP 404`);
  expect(mirror.requests.map(({ headers }) => headers.authorization)).toEqual([
    `Basic ${btoa('ci:made@up')}`,
  ]);
  expect(JSON.stringify([error.message, error.hint, events])).not.toContain('made');
});

test.each([
  ['GKETEST_TOOLS_MIRROR', '/srv/mirror'],
  ['GKETEST_TOOLS_SOURCE', 'apt'],
  ['https_proxy', 'socks5://127.0.0.1:1'],
])('%s=%s is refused by name', async (variable, value) => {
  const { env, kubectlSays } = await mirroredMachine();
  env[variable] = value;

  await expect(kubectlSays()).rejects.toThrow(new RegExp(`^${variable} is `));
});

test.each([
  ['darwin', 'arm64', /Linux only/, /Linux container/],
  ['win32', 'x64', /Linux only/, /WSL/],
  ['linux', 'riscv64', /x64 and arm64/, /Linux container/],
] as const)('%s on %s is told that the sandbox cannot run there', (platform, arch, message, hint) => {
  expect(() => releaseArch({ platform, arch })).toThrow(
    expect.objectContaining({
      code: 'environment',
      message: expect.stringMatching(message),
      hint: expect.stringMatching(hint),
    }),
  );
});
