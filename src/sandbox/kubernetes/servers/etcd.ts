import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { answersOk, exchange } from '../api/https.js';
import { Child } from './child.js';
import { folderWithKeys } from './keys.js';
import { onFreePort } from './ports.js';

/** The store that all clusters share, each under a prefix of its own. */
export interface Etcd {
  /** How an API server reaches it. */
  flags: string[];
  erase(prefix: string): Promise<void>;
  stop(): Promise<void>;
}

export async function startEtcd(program: string, folder: string, signal: AbortSignal): Promise<Etcd> {
  const { cert, key, certFile, keyFile } = await folderWithKeys(folder);
  const tls = { ca: cert, cert, key };
  // There are no peers, so a socket file in the folder saves a port.
  const peer = 'unix://localhost:0';
  let child: Child | undefined;
  const port = await onFreePort(signal, async (number) => {
    await rm(join(folder, 'data'), { recursive: true, force: true });
    const url = `https://127.0.0.1:${number}`;
    const flags = [
      '--data-dir=data',
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      `--cert-file=${certFile}`,
      `--key-file=${keyFile}`,
      `--trusted-ca-file=${certFile}`,
      '--client-cert-auth',
      '--unsafe-no-fsync',
      // Start-up waits for one election, while every heartbeat costs idle CPU.
      '--heartbeat-interval=40',
      '--election-timeout=200',
    ];
    child = new Child('etcd', [program, ...flags], folder);
    await child.ready(() => answersOk({ ...tls, port: number, path: '/health' }), signal);
  });
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  return {
    flags: [
      `--etcd-servers=https://127.0.0.1:${port.number}`,
      `--etcd-cafile=${certFile}`,
      `--etcd-certfile=${certFile}`,
      `--etcd-keyfile=${keyFile}`,
    ],
    async erase(prefix) {
      const call = { method: 'POST', path: '/v3/kv/deleterange', signal: AbortSignal.timeout(10_000) };
      const range = { key: base64(`${prefix}/`), range_end: base64(`${prefix}0`) };
      // No prefix is used twice, so a failure here costs only space until etcd stops.
      await exchange({ ...tls, ...call, port: port.number, agent: false }, range).catch(() => undefined);
    },
    async stop() {
      await child?.stop();
      port.release();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
