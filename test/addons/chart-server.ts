import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { tar } from '../../src/addons/sources/archive.js';
import { sha256 } from '../../src/addons/workload.js';
import { configMap, deployment } from './manifests.js';

type Chart = [name: string, version: string, templates?: Record<string, string>];

/** A made-up chart: a Deployment, and a ConfigMap that shows the values and version it was given. */
export function chartFiles(...[name, version, templates]: Chart): Record<string, string> {
  const shown = configMap('{{ .Release.Name }}', { version, values: 'VALUES' });
  return {
    'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name, version }),
    'templates/shown.yaml': JSON.stringify(shown).replace('"VALUES"', '{{ toJson .Values | quote }}'),
    'templates/app.yaml': JSON.stringify(deployment('{{ .Release.Name }}')),
    ...templates,
  };
}

/** Serves charts on loopback for one test, both as a chart repository and as an OCI registry. */
export async function serveCharts(charts: Chart[]) {
  const routes = new Map<string, Buffer>();
  const entries: Record<string, object[]> = {};
  for (const [name, version, templates] of charts) {
    const files = Object.entries(chartFiles(name, version, templates));
    const archive = gzipSync(
      tar(
        files.map(([path, text]) => ({
          path: `${name}/${path}`,
          content: Buffer.from(text),
          executable: false,
        })),
      ),
    );
    routes.set(`/${name}-${version}.tgz`, archive);
    entries[name] = [
      ...(entries[name] ?? []),
      { apiVersion: 'v2', name, version, urls: [`${name}-${version}.tgz`] },
    ];

    const publish = (kind: string, mediaType: string, content: Buffer) => {
      routes.set(`/v2/${name}/${kind}/sha256:${sha256(content)}`, content);
      return { mediaType, digest: `sha256:${sha256(content)}`, size: content.length };
    };
    const about = Buffer.from(JSON.stringify({ apiVersion: 'v2', name, version }));
    const config = publish('blobs', 'application/vnd.cncf.helm.config.v1+json', about);
    const layers = [publish('blobs', 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', archive)];
    const manifest = Buffer.from(JSON.stringify({ schemaVersion: 2, config, layers }));
    publish('manifests', '', manifest);
    routes.set(`/v2/${name}/manifests/${version}`, manifest);
  }
  routes.set('/index.yaml', Buffer.from(JSON.stringify({ apiVersion: 'v1', entries })));

  const state = { requests: 0, failNext: 0 };
  const server = createServer(({ url = '' }, response) => {
    state.requests++;
    const body = routes.get(url);
    if (state.failNext-- > 0 || !body) return void response.writeHead(body ? 503 : 404).end();
    response.writeHead(200, {
      'content-type': url.includes('/manifests/')
        ? 'application/vnd.oci.image.manifest.v1+json'
        : 'text/plain',
      'content-length': body.length,
      'docker-content-digest': `sha256:${sha256(body)}`,
    });
    response.end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { repo: `http://${address}`, registry: `oci://${address}`, state };
}
