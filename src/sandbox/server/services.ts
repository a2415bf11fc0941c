import { numberFor } from '../ids.js';
import { ApiError } from './api-error.js';
import type { Call, Route } from './route.js';

const SERVICES = {
  'compute.googleapis.com': 'Compute Engine API',
  'container.googleapis.com': 'Kubernetes Engine API',
  'containerfilesystem.googleapis.com': 'Container File System API',
  'secretmanager.googleapis.com': 'Secret Manager API',
  'serviceusage.googleapis.com': 'Service Usage API',
} as Record<string, string>;

export function checkServiceEnabled({ world, project }: Call, service: string): void {
  if (!world.settings.disabledServices.includes(service)) return;
  throw new ApiError(
    'PERMISSION_DENIED',
    `${SERVICES[service]} has not been used in project ${project} before or it is disabled. Enable ${service}, then retry.`,
  );
}

function describeService(
  { world, project }: Call,
  name: string,
): { state: string } & Record<string, unknown> {
  const parent = `projects/${numberFor(project, 12)}`;
  if (!world.settings.mayReadServices) {
    throw new ApiError(
      'PERMISSION_DENIED',
      `Permission denied to list services for consumer container [${parent}]`,
    );
  }
  const enabled = name in SERVICES && !world.settings.disabledServices.includes(name);
  const config = { name, title: SERVICES[name] };
  return { name: `${parent}/services/${name}`, config, state: enabled ? 'ENABLED' : 'DISABLED', parent };
}

function listServices(call: Call): unknown {
  const wanted = call.query.filter?.replace('state:', '');
  const services = Object.keys(SERVICES).map((name) => describeService(call, name));
  return { services: services.filter(({ state }) => !wanted || state === wanted) };
}

export const SERVICE_ROUTES: Route[] = [
  { method: 'GET', path: '/v1/projects/:project/services', kind: 'readServices', handle: listServices },
  {
    method: 'GET',
    path: '/v1/projects/:project/services/:name',
    kind: 'readServices',
    handle: (call) => describeService(call, call.name),
  },
];
