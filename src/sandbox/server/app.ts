import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { cloudNow } from '../clock.js';
import { answerBatch } from '../compute/batch.js';
import { COMPUTE_ROUTES } from '../compute/routes.js';
import { underFaults } from '../faults/inject.js';
import { CHANGES } from '../faults/requests.js';
import { GKE_ROUTES } from '../gke/routes.js';
import { numberFor } from '../ids.js';
import type { World } from '../world.js';
import { adminApp } from './admin.js';
import { ApiError, invalid, toApiError, unimplemented } from './api-error.js';
import { type Call, type ReceivedRequest, type Route, recordRequest } from './route.js';
import { checkServiceEnabled, SERVICE_ROUTES } from './services.js';
import { accountOf, grantToken } from './tokens.js';

type Server = { Bindings: HttpBindings; Variables: { account: string } };

/** One spelling for each API's versions and aliases, with `:verb` as a segment of its own. */
function canonicalPath(request: Request): string {
  return new URL(request.url).pathname
    .replace(/^\/v1beta1\//, '/v1/')
    .replace(/^\/compute\/beta\//, '/compute/v1/')
    .replace(/^(\/v1\/projects\/[^/]+)\/zones\//, '$1/locations/')
    .replace(/(?::|%3A)([a-zA-Z]+)$/, '/$1');
}

export function createApp(world: World): Hono<Server> {
  const app = new Hono<Server>({ getPath: canonicalPath });
  app.onError((error) => toApiError(error).toResponse());
  app.notFound(({ req }) => unimplemented(`${req.method} ${new URL(req.url).pathname}`).toResponse());

  app.post('/token', async ({ req }) => {
    const { account, response } = grantToken(world, new URLSearchParams(await req.text()));
    const request = {
      kind: 'token',
      changes: false,
      method: 'POST',
      path: '/token',
      body: undefined,
    } as const;
    recordRequest(world, { ...request, at: Date.now(), account, status: response.status });
    return response;
  });

  // A batch carries its token in each part, or once for all of them.
  app.post('/batch/compute/:version', (context) =>
    answerBatch(context.req.raw, async (part) => app.fetch(part, context.env)),
  );

  app.use(async (context, next) => {
    const account = accountOf(world, context.req.header('authorization')?.replace(/^Bearer /i, '') ?? '');
    if (!account) throw new ApiError('UNAUTHENTICATED', 'Request had invalid authentication credentials.');
    context.set('account', account);
    world.lastUsed = Date.now();
    await next();
    context.header('date', new Date(cloudNow(world)).toUTCString());
  });

  app.route('/sandbox', adminApp(world));
  const apis = {
    'container.googleapis.com': GKE_ROUTES,
    'compute.googleapis.com': COMPUTE_ROUTES,
    'serviceusage.googleapis.com': SERVICE_ROUTES,
  };
  for (const [service, routes] of Object.entries(apis)) {
    for (const route of routes) {
      app.on(route.method, route.path, (context) => answer(world, service, route, context));
    }
  }
  return app;
}

async function answer(
  world: World,
  service: string,
  route: Route,
  context: Context<Server>,
): Promise<Response> {
  const call = await readCall(world, route, context);
  const received: ReceivedRequest = {
    at: Date.now(),
    kind: call.kind,
    changes: call.changes,
    account: context.get('account'),
    method: route.method,
    path: new URL(context.req.url).pathname,
    body: structuredClone(call.body),
    status: 0,
  };
  recordRequest(world, received);
  const response = await underFaults(call, async () => {
    try {
      checkServiceEnabled(call, service);
      return Response.json(await route.handle(call));
    } catch (error) {
      return toApiError(error).toResponse();
    }
  });
  if (response) received.status = response.status;
  else context.env.incoming.socket.destroy();
  return response ?? new Response();
}

async function readCall(world: World, route: Route, { req }: Context<Server>): Promise<Call> {
  const {
    project: given = '',
    location = '-',
    cluster,
    pool,
    name = '',
  } = req.param() as Record<string, string>;
  const project = world.projects.get(given) ?? given;
  world.projects.set(numberFor(project, 12), project);
  const text = await req.text();
  let body: unknown;
  try {
    body = text ? JSON.parse(text) : undefined;
  } catch {
    throw invalid('Invalid JSON payload received.');
  }
  const subject = { kind: route.kind, cluster, pool, ...route.about?.(body) };
  const changes = CHANGES.includes(subject.kind);
  return { ...subject, changes, world, project, location, name, query: req.query(), body };
}
