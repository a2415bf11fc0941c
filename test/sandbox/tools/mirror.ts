import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';

const ARCH = process.arch === 'arm64' ? 'arm64' : 'amd64';
export const KUBECTL_PATH = `/dl.k8s.io/release/v1.34.3/bin/linux/${ARCH}/kubectl`;

const sha256 = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');
const program = (name: string): Buffer =>
  Buffer.from(`#!/bin/sh\necho released ${name}\nexit\n${randomBytes(100_000).toString('hex')}\n`);

function archive(scratch: string, path: string, name: string): Buffer {
  const cwd = mkdtempSync(join(scratch, 'archive-'));
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(join(cwd, path), program(name), { mode: 0o755 });
  execaSync('tar', ['-czf', 'out.tgz', path.replace(/\/.*/, '')], { cwd });
  return readFileSync(join(cwd, 'out.tgz'));
}

/** Small stand-ins for the releases, at the paths and with the checksum files that their makers use. */
function releases(scratch: string): Map<string, Buffer | string> {
  const files = new Map<string, Buffer | string>();
  for (const name of ['kubectl', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler']) {
    const [path, bytes] = [KUBECTL_PATH.replace('kubectl', name), program(name)];
    files.set(path, bytes).set(`${path}.sha256`, sha256(bytes));
  }
  const helm = archive(scratch, `linux-${ARCH}/helm`, 'helm');
  const helmFile = `helm-v4.2.0-linux-${ARCH}.tar.gz`;
  files.set(`/get.helm.sh/${helmFile}`, helm);
  files.set(`/get.helm.sh/${helmFile}.sha256sum`, `${sha256(helm)}  ${helmFile}\n`);

  const build = `etcd-v3.4.16-linux-${ARCH}`;
  const etcd = archive(scratch, `${build}/etcd`, 'etcd');
  const base = '/github.com/etcd-io/etcd/releases/download/v3.4.16';
  files.set(`${base}/${build}.tar.gz`, etcd);
  files.set(
    `${base}/SHA256SUMS`,
    `${'0'.repeat(64)}  etcd-v3.4.16-darwin-amd64.zip\n${sha256(etcd)}  ${build}.tar.gz\n`,
  );

  const gcloud = archive(scratch, 'google-cloud-sdk/bin/gcloud', 'gcloud');
  const name = `google-cloud-cli-588.0.0-linux-${ARCH === 'arm64' ? 'arm' : 'x86_64'}.tar.gz`;
  const md5Hash = createHash('md5').update(gcloud).digest('base64');
  files.set(`/storage.googleapis.com/cloud-sdk-release/${name}`, gcloud);
  files.set(
    `/storage.googleapis.com/storage/v1/b/cloud-sdk-release/o/${name}`,
    JSON.stringify({ name, md5Hash }, null, 2),
  );
  return files;
}

/** Answers one request for kubectl in place of the mirror. */
export type Mishap = (response: ServerResponse, whole: Buffer) => void;

/** A loopback mirror that honours ranges. It answers as an HTTP proxy too, and refuses tunnels. */
export async function startMirror(scratch: string) {
  const files = releases(scratch);
  const requests: IncomingMessage[] = [];
  const mishaps: Mishap[] = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const path = new URL(request.url ?? '', 'http://127.0.0.1').pathname.replace(/^\/mirror/, '');
    const whole = Buffer.from(files.get(path) ?? '');
    const from = Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? '')?.[1] ?? 0);
    const mishap = path === KUBECTL_PATH ? mishaps.shift() : undefined;
    if (mishap) mishap(response, whole);
    else if (!files.has(path)) response.writeHead(404).end();
    else if (from >= whole.length) response.writeHead(416).end();
    else
      response
        .writeHead(from > 0 ? 206 : 200, { 'content-length': whole.length - from })
        .end(whole.subarray(from));
  });
  server.on('connect', (request, socket) => {
    requests.push(request);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}/mirror`, files, requests, mishaps };
}
