import { expect, test } from 'vitest';
import { permissionError, stillMissing } from '../../src/addons/install/refusals.js';
import { KubeError } from '../../src/kube/kube-error.js';

function failure(stderr: string): KubeError {
  return new KubeError({ command: 'kubectl apply', exitCode: 1, timedOut: false, stdout: '', stderr });
}

test.each([
  'Error from server (Conflict): Operation cannot be fulfilled on resourcequotas "gke-resource-quotas": the object has been modified',
  'Error from server (Forbidden): services "db" is forbidden: status unknown for quota: gke-resource-quotas',
])("GKE's own quota is waited for: %s", (stderr) => {
  expect(stillMissing(failure(stderr), false)).toMatch(/quota/);
});

test('a broken aggregated API does not make an invalid object worth waiting for', () => {
  const stderr = [
    "E0105 10:00:00.000000      17 memcache.go:287] couldn't get resource list for metrics.k8s.io/v1beta1: the server could not find the requested resource",
    'The Service "db" is invalid: spec.ports: Required value',
  ].join('\n');
  expect(stillMissing(failure(stderr), true)).toBeUndefined();
});

test("Autopilot's refusal is not blamed on the account's roles", () => {
  const stderr =
    'Error from server (Forbidden): leases "a" is forbidden: User "ci" cannot patch resource "leases" in the namespace "kube-system": GKE Warden authz [denied by managed-namespaces-limitation]';
  expect(permissionError(failure(stderr), 'install add-on a')?.hint).toContain('Standard cluster');
});
