// Network resources that are kept as they were sent.

import type { ZodType } from 'zod';
import { cloudNow } from '../clock.js';
import type { RequestKind } from '../faults/requests.js';
import { parseBody } from '../server/api-error.js';
import type { Call, Route } from '../server/route.js';
import { alreadyExists, noSuchResource, placeOf, type Resource, resource, resourcePath } from './model.js';
import { beginComputeOperation } from './operations.js';

export function storedViews({ world, project }: Call, collection: string): Resource[] {
  return [...world.network]
    .filter(([path]) => path.startsWith(`projects/${project}/`) && path.includes(`/${collection}/`))
    .map(([, view]) => view);
}

function find(call: Call, kind: string): { path: string; view: Resource } {
  const path = resourcePath(call.project, placeOf(call), `${kind}s`, call.name);
  const view = call.world.network.get(path);
  if (!view) throw noSuchResource(path);
  return { path, view };
}

export function deleteRoute(scope: string, kind: string, request: RequestKind): Route {
  const handle = (call: Call): Resource => {
    const { path } = find(call, kind);
    call.world.network.delete(path);
    return beginComputeOperation(call, 'delete', path);
  };
  return { method: 'DELETE', path: `${scope}/${kind}s/:name`, kind: request, handle };
}

/** `schema` holds the refusals, and sees the whole resource after a patch. */
export function changeRoutes(
  scope: string,
  kind: string,
  schema: ZodType<{ name: string }>,
  [creating, updating, deleting]: [RequestKind, RequestKind, RequestKind],
): Route[] {
  const insert = (call: Call): Resource => {
    const { world, project, body } = call;
    const fields = parseBody(schema, body);
    const path = resourcePath(project, placeOf(call), `${kind}s`, fields.name);
    if (world.network.has(path)) throw alreadyExists(path);
    world.network.set(path, { ...fields, ...resource(world, kind, path, cloudNow(world)) });
    return beginComputeOperation(call, 'insert', path);
  };
  const patch = (call: Call): Resource => {
    const { path, view } = find(call, kind);
    Object.assign(view, parseBody(schema, { ...view, ...(call.body as object) }));
    return beginComputeOperation(call, 'patch', path);
  };
  return [
    { method: 'POST', path: `${scope}/${kind}s`, kind: creating, handle: insert },
    { method: 'PATCH', path: `${scope}/${kind}s/:name`, kind: updating, handle: patch },
    deleteRoute(scope, kind, deleting),
  ];
}
