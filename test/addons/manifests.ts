/** Objects for tests to install. */

export function configMap(name: string, data: object = {}, namespace?: string) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data };
}

/** `fate` is what the simulated kubelet makes of the pod: `crash` or `unready`. */
export function podTemplate(
  name: string,
  { fate = '', image = 'example.test/app:1', ...spec } = {} as Record<string, unknown>,
) {
  return {
    metadata: { labels: { app: name }, annotations: { 'sandbox.gketest/simulate': fate } },
    spec: { containers: [{ name: 'main', image }], ...spec },
  };
}

export function pod(name: string, options?: Record<string, unknown>, labels: object = {}) {
  const { metadata, spec } = podTemplate(name, options);
  return { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name, labels }, spec };
}

export function deployment(name: string, options?: Record<string, unknown>) {
  const spec = { selector: { matchLabels: { app: name } }, template: podTemplate(name, options) };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec };
}

export function job(name: string, options?: Record<string, unknown>) {
  const spec = { backoffLimit: 0, template: podTemplate(name, { restartPolicy: 'Never', ...options }) };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec };
}

export function definition(kind: string) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.example.test` },
    spec: {
      group: 'example.test',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

export function custom(kind: string, name: string) {
  return { apiVersion: 'example.test/v1', kind, metadata: { name } };
}

export function documents(...objects: object[]): string {
  return objects.map((object) => `---\n${JSON.stringify(object)}\n`).join('');
}
