import { describe, expect, it } from 'vitest';
import { whyNotReady } from '../../src/addons/health/readiness.js';

const done = {
  observedGeneration: 2,
  replicas: 2,
  updatedReplicas: 2,
  availableReplicas: 2,
  readyReplicas: 2,
};
const condition = (type: string, status: string) => ({
  conditions: [{ type, status, message: 'no issuer' }],
});

describe('an object', () => {
  it.each<[string, object, object, string | undefined]>([
    ['apps/v1 Deployment', {}, done, undefined],
    ['apps/v1 Deployment', {}, { ...done, observedGeneration: 1 }, 'not started'],
    ['apps/v1 Deployment', {}, { ...done, replicas: 3 }, '1 old pods still run'],
    ['apps/v1 Deployment', { replicas: 0 }, { observedGeneration: 2 }, undefined],
    ['apps/v1 StatefulSet', {}, { ...done, updatedReplicas: 1 }, '1 of 2 pods updated'],
    [
      'apps/v1 StatefulSet',
      { updateStrategy: { type: 'OnDelete' } },
      { ...done, updatedReplicas: 0 },
      undefined,
    ],
    [
      'apps/v1 DaemonSet',
      {},
      { observedGeneration: 2, desiredNumberScheduled: 3, numberReady: 2 },
      '2 of 3 pods ready',
    ],
    ['apps.example.test/v1 StatefulSet', {}, {}, undefined],
    ['batch/v1 Job', {}, {}, 'not Complete'],
    ['batch/v1 Job', { suspend: true }, {}, undefined],
    ['v1 Service', { type: 'LoadBalancer' }, { loadBalancer: {} }, 'no address'],
    ['v1 PersistentVolumeClaim', {}, { phase: 'Pending' }, undefined],
    ['example.test/v1 Certificate', {}, condition('Ready', 'False'), 'not Ready: no issuer'],
    ['example.test/v1 Database', {}, condition('Available', 'True'), undefined],
    ['example.test/v1 Odd', {}, { conditions: { Ready: false } }, undefined],
  ])('%s with spec %j and status %j waits for: %s', (type, spec, status, why) => {
    const [apiVersion = '', kind = ''] = type.split(' ');
    const metadata = { name: 'it', generation: 2 };
    expect(
      whyNotReady({ apiVersion, kind, metadata, spec: { replicas: 2, ...spec }, status: { ...status } }),
    ).toBe(why);
  });
});
