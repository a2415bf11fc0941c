// The benchmark's job as people do it without gketest. Neither peer waits for nodes or for the Kubernetes API.
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/package-files.js';
import { installCondaPackages } from '../../src/sandbox/tools/conda.js';
import { profile, succeeded } from './measure.js';

/** Both are in the sandbox's regular channel. */
const [FROM, TO] = ['1.33.5-gke.1200', '1.34.2-gke.1300'];

export async function script(sandbox, profiles) {
  const inTurn =
    (...lines) =>
    async () => {
      for (const line of lines)
        profiles.push(await profile(sandbox.gcloud(`container ${line} --location=us-east1-b`.split(' '))));
    };
  const pools = ['default-pool', 'scylla', 'loader', 'monitoring'];
  return {
    deploy: inTurn(
      `clusters create bench --cluster-version=${FROM} --num-nodes=2`,
      'node-pools create scylla --cluster=bench --num-nodes=4 --node-taints=role=scylla-clusters:NoSchedule',
      'node-pools create loader --cluster=bench --num-nodes=1',
      'node-pools create monitoring --cluster=bench --num-nodes=1',
    ),
    resize: inTurn('clusters resize bench --node-pool=loader --num-nodes=3'),
    upgrade: inTurn(
      `clusters upgrade bench --master --cluster-version=${TO}`,
      ...pools.map((pool) => `clusters upgrade bench --node-pool=${pool}`),
    ),
    destroy: inTurn('clusters delete bench'),
  };
}

export async function openTofu(sandbox, profiles) {
  const bin = await installCondaPackages(['opentofu=1.11.5', 'terraform-provider-google=7.33.0'], {
    env: process.env,
    emit: () => {},
  });
  // The provider also calls hosts that have no endpoint setting.
  const proxy = createServer((_request, response) => response.writeHead(403).end());
  proxy.on('connect', (_request, socket) =>
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'),
  );
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const refuser = `http://127.0.0.1:${proxy.address().port}`;
  const env = {
    ...sandbox.env,
    HTTP_PROXY: refuser,
    HTTPS_PROXY: refuser,
    GOOGLE_OAUTH_ACCESS_TOKEN: sandbox.token,
    TF_VAR_sandbox: sandbox.url,
    TF_VAR_gke_version: FROM,
  };
  const tofu = (...args) =>
    execa(join(bin, 'tofu'), args, { cwd: sandbox.folder, env, extendEnv: false, reject: false });
  copyFileSync(packageFile('test', 'bench', 'main.tf'), join(sandbox.folder, 'main.tf'));
  await succeeded(tofu('init', `-plugin-dir=${join(bin, '..', 'plugins')}`));
  const phase =
    (...args) =>
    async () => {
      profiles.push(await profile(tofu(...args, '-auto-approve', '-input=false')));
    };
  return {
    deploy: phase('apply'),
    resize: phase('apply', '-var=loaders=3'),
    upgrade: phase('apply', '-var=loaders=3', `-var=gke_version=${TO}`),
    destroy: phase('destroy', '-var=loaders=3', `-var=gke_version=${TO}`),
    close: () => proxy.close(),
  };
}
