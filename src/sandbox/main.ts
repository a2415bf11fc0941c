// The sandbox's daemon. Arguments: GKETEST_HOME, a folder of its own, and the servers' paths as JSON.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { processIdentity } from '../process/liveness.js';
import { untilUnwanted } from './daemon/lifetime.js';
import { readRecord, recordPath, trustFolder, writeRecord } from './daemon/record.js';
import { startAutoscaler } from './gke/autoscaler.js';
import { createApp } from './server/app.js';
import { accountOf } from './server/tokens.js';
import { createWorld } from './world.js';

const [home, folder, programs] = process.argv.slice(2) as [string, string, string];
process.umask(0o077);

const world = createWorld({
  folder,
  secret: randomBytes(24).toString('hex'),
  // Loads while the first gcloud call is starting.
  host: import('./kubernetes/host.js').then(({ createKubernetesHost }) =>
    createKubernetesHost({
      folder: join(folder, 'kubernetes'),
      trustFolder: trustFolder(folder),
      programs: JSON.parse(programs),
      authenticate(token) {
        const user = accountOf(world, token);
        return user ? { user, admin: true, mayBindRoles: world.settings.mayBindRoles } : undefined;
      },
    }),
  ),
});

// Node would close an idle connection after 5 s, which is just when gcloud polls on it again.
const serverOptions = { keepAliveTimeout: 120_000 };
const server = serve({ fetch: createApp(world).fetch, hostname: '127.0.0.1', port: 0, serverOptions });
await once(server, 'listening');
world.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const unwanted = untilUnwanted(home, world);
// A later launcher removes the folder of a daemon that it gave up on.
if (!existsSync(folder)) process.exit();
writeRecord(home, { format: 1, process: processIdentity(), url: world.url, secret: world.secret, folder });
startAutoscaler(world);

const reason = await unwanted;
console.log(`Stopping: ${reason}`);
if (readRecord(home)?.folder === folder) rmSync(recordPath(home), { force: true });
server.close();
try {
  await (await world.host).stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
} finally {
  process.exit();
}
