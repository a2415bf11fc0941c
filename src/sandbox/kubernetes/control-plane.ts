import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { appendFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { GketestError, messageOf } from '../../errors.js';
import { Api } from './api/client.js';
import type { ControlPlane, KubernetesHostOptions, PlaneRequest } from './contract.js';
import { define, GATEWAY_API } from './controllers/definitions.js';
import { answerAsKubelet } from './nodes/kubelet.js';
import { authorizationFlag } from './servers/access.js';
import { readRequests } from './servers/audit.js';
import { type DnsEndpoint, startDnsEndpoint } from './servers/dns-endpoint.js';
import type { Etcd } from './servers/etcd.js';
import { startGateway } from './servers/gateway.js';
import { folderWithKeys } from './servers/keys.js';
import { Servers, servedMinor } from './servers/servers.js';
import { simulate } from './simulator.js';

interface Setting extends KubernetesHostOptions {
  etcd: Etcd;
  /** Aborts when the host stops. */
  signal: AbortSignal;
}

export async function startControlPlane(
  { id, version, cloud, autopilot, dnsAccess: access = () => ({}) }: PlaneRequest,
  { programs, authenticate, trustFolder, etcd, ...host }: Setting,
): Promise<ControlPlane> {
  let minor = servedMinor(version);
  const name = `${id.replace(/[^\w-]/g, '-').slice(0, 64)}-${randomBytes(4).toString('hex')}`;
  const folder = join(host.folder, name);
  const life = new AbortController();
  const signal = AbortSignal.any([host.signal, life.signal]);
  setMaxListeners(0, signal);

  let api: Api;
  let dns: DnsEndpoint | undefined;
  const keys = await folderWithKeys(folder);
  const token = randomBytes(24).toString('hex');
  const gateway = await startGateway({
    keys,
    authenticate,
    autopilot,
    kubelet: (url) => answerAsKubelet(api, url),
  });
  const apiFlags = [...etcd.flags, `--etcd-prefix=/${name}`, authorizationFlag(autopilot)];
  const servers = new Servers({
    folder,
    keys,
    token,
    gatewayUrl: gateway.url,
    programs,
    apiFlags,
    signal,
  });
  const transitions = new PQueue({ concurrency: 1 });

  function report(error: unknown): void {
    if (signal.aborted) return;
    const line = `${new Date().toISOString()} ${messageOf(error)}\n`;
    appendFile(join(folder, 'simulator.log'), line, { mode: 0o600 }).catch(() => undefined);
  }

  async function goDown(): Promise<void> {
    api.setUp(false);
    await servers.halt();
  }

  async function stop(): Promise<void> {
    life.abort(new GketestError('interrupted', `The control plane of ${id} has stopped.`));
    await transitions.add(async () => {
      await servers.stop();
      gateway.close();
      await dns?.close();
      if (!host.signal.aborted) await etcd.erase(`/${name}`);
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    });
  }

  try {
    const port = await servers.start(minor);
    api = new Api({ port, ca: keys.cert, token, signal, report });
    dns = await startDnsEndpoint({ keys, apiPort: port, access, authenticate, trustFolder });
    const { settled, ...machines } = await simulate(api, cloud, autopilot);
    return {
      ...machines,
      endpoint: `127.0.0.1:${port}`,
      dnsEndpoint: dns.address,
      installGatewayApi: () => api.whileUp(define(api, GATEWAY_API)),
      caCertificate: Buffer.from(keys.cert).toString('base64'),
      requests: () => readRequests(folder),
      goDown: () => transitions.add(goDown),
      async comeUp(next) {
        await transitions.add(async () => {
          minor = servedMinor(next ?? minor);
          await goDown();
          await servers.start(minor);
          api.setUp(true);
        });
        await api.whileUp(settled());
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
