import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  BasicConstraintsExtension,
  SubjectAlternativeNameExtension,
  X509CertificateGenerator,
} from '@peculiar/x509';

const DAY_MS = 86_400_000;

/** One self-signed certificate that is authority, server and client at once. */
export interface Keys {
  cert: string;
  key: string;
  certFile: string;
  keyFile: string;
}

/** Makes `folder` anew, for its owner alone, with fresh keys in it. */
export async function folderWithKeys(folder: string): Promise<Keys> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const pair = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: 'CN=gketest sandbox',
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 365 * DAY_MS),
    signingAlgorithm: algorithm,
    keys: pair,
    extensions: [
      new BasicConstraintsExtension(true, undefined, true),
      new SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }]),
    ],
  });
  const cert = `${certificate.toString('pem')}\n`;
  const key = KeyObject.from(pair.privateKey).export({ type: 'sec1', format: 'pem' }).toString();
  const [certFile, keyFile] = await Promise.all([
    writePrivate(folder, 'tls.crt', cert),
    writePrivate(folder, 'tls.key', key),
  ]);
  return { cert, key, certFile, keyFile };
}

/** Writes text, or anything else as JSON, for the owner alone. Returns the path. */
export async function writePrivate(folder: string, name: string, content: string | object): Promise<string> {
  const path = join(folder, name);
  await writeFile(path, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o600 });
  return path;
}
