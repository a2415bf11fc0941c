import { Hono } from 'hono';
import * as z from 'zod';
import { addFault } from '../faults/inject.js';
import { changeSettings, OPERATION_KINDS, type SettingsChange } from '../settings.js';
import type { World } from '../world.js';
import { ApiError, parseBody } from './api-error.js';
import { operationRecords, snapshot } from './snapshot.js';

const seconds = z.number().min(0).max(86_400);

const settingsChange: z.ZodType<SettingsChange> = z
  .strictObject({
    operationSeconds: z.union([seconds, z.partialRecord(z.enum(OPERATION_KINDS), seconds)]),
    variation: z.number().min(0).max(1),
    seed: z.int(),
    nodeReadySeconds: seconds,
    drainSeconds: seconds,
    diskLabelSeconds: seconds,
    tokenSeconds: z.int().min(1),
    operationCap: z.int().min(1),
    controlPlanes: z.boolean(),
    idleSeconds: seconds.min(1),
    mayBindRoles: z.boolean(),
    mayReadInstanceGroups: z.boolean(),
    mayReadServices: z.boolean(),
    disabledServices: z.array(z.string()),
    missingZones: z.array(z.string()),
    clockOffsetSeconds: z.number().min(-1e9).max(1e9),
    newProject: z.boolean(),
  })
  .partial();

/** What `gketest sandbox` and tests ask of the daemon itself. */
export function adminApp(world: World): Hono {
  return new Hono()
    .get('/state', () => Response.json(snapshot(world)))
    .get('/requests', () => Response.json(world.requests))
    .get('/operations', () => Response.json(operationRecords(world)))
    .get('/api-requests/:name', async ({ req }) => {
      const cluster = [...world.clusters.values()].find(({ name }) => name === req.param('name'));
      if (!cluster?.plane) throw new ApiError('NOT_FOUND', `No control plane for ${req.param('name')}.`);
      return Response.json(await cluster.plane.requests());
    })
    .patch('/settings', async ({ req }) => {
      world.settings = changeSettings(world.settings, parseBody(settingsChange, await req.json()));
      return Response.json(world.settings);
    })
    .get('/faults', () => Response.json(world.faults))
    .post('/faults', async ({ req }) => {
      await addFault(world, await req.json());
      return Response.json(world.faults);
    })
    .delete('/faults', () => {
      world.faults = [];
      return Response.json(world.faults);
    });
}
