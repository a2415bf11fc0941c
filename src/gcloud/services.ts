import * as z from 'zod';
import type { Gcloud } from './gcloud.js';

export const STREAMING_API = 'containerfilesystem.googleapis.com';

export async function isServiceEnabled(
  gcloud: Gcloud,
  service: string,
  signal: AbortSignal,
): Promise<boolean> {
  const args = ['services', 'list', '--enabled', `--filter=config.name=${service}`];
  const schema = z.array(z.object({ config: z.object({ name: z.string() }) }));
  const { value } = await gcloud.read(args, schema, signal);
  return value.some(({ config }) => config.name === service);
}

/** gcloud's release number, or nothing for a build that has none. */
export async function readGcloudRelease(gcloud: Gcloud, signal: AbortSignal): Promise<number | undefined> {
  const schema = z.object({ 'Google Cloud SDK': z.string().default('') });
  const { value } = await gcloud.read(['version'], schema, signal);
  return Number.parseInt(value['Google Cloud SDK'], 10) || undefined;
}
