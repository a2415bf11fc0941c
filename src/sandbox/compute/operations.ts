import { cloudNow } from '../clock.js';
import { operationName } from '../ids.js';
import { toApiError } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import { link, noSuchResource, placeOf, type Resource, resource, resourcePath } from './model.js';

/** Takes as long as its work does. */
export function beginComputeOperation(
  call: Call,
  type: string,
  target: string,
  work?: Promise<void>,
): Resource {
  const { world, project } = call;
  const path = resourcePath(project, placeOf(call), 'operations', operationName());
  const view: Resource = {
    ...resource(world, 'operation', path, cloudNow(world)),
    operationType: type,
    targetLink: link(world, target),
    status: 'RUNNING',
    progress: 0,
  };
  const done = Promise.resolve(work)
    .catch((thrown: unknown) => {
      view.error = { errors: [{ code: 'INTERNAL_ERROR', message: toApiError(thrown).message }] };
    })
    .then(() => {
      Object.assign(view, { status: 'DONE', progress: 100 });
    });
  world.computeOperations.set(path, { view, done });
  return { ...view };
}

export async function getComputeOperation(call: Call, { wait }: { wait: boolean }): Promise<Resource> {
  const path = resourcePath(call.project, placeOf(call), 'operations', call.name);
  const operation = call.world.computeOperations.get(path);
  if (!operation) throw noSuchResource(path);
  if (wait) await operation.done;
  return operation.view;
}
