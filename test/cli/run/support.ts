import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execaSync } from 'execa';
import type { RunReport } from '../../../src/cli/run/result.js';
import { livingProcesses } from '../../../src/process/process-table.js';
import { readText } from '../../../src/process/read-file.js';
import type { ReceivedRequest } from '../../../src/sandbox/server/route.js';
import { eventually } from '../../support/eventually.js';
import type { TestSandbox } from '../../support/sandbox.js';

/** For a sandbox without control planes. */
export const NO_KUBERNETES = ['--set', 'waitFor=none'];

export interface XmlElement {
  tag: string;
  attributes: Record<string, string>;
  text: string;
  children: XmlElement[];
}

const XML_TO_JSON = `
import json, sys, xml.etree.ElementTree as tree
def plain(e): return {'tag': e.tag, 'attributes': e.attrib, 'text': e.text or '', 'children': [plain(c) for c in e]}
json.dump([plain(tree.fromstring(text.encode())) for text in json.load(sys.stdin.buffer)], sys.stdout)`;

/** Reads documents with a strict parser, from the Python that gcloud needs anyway. */
export function parseXml(documents: string[]): XmlElement[] {
  return JSON.parse(execaSync('python3', ['-c', XML_TO_JSON], { input: JSON.stringify(documents) }).stdout);
}

export function testCases(root: XmlElement | undefined): XmlElement[] {
  return root?.children[0]?.children.filter(({ tag }) => tag === 'testcase') ?? [];
}

/** Each case's name, with the element that it holds or `passed`. */
export function junitVerdicts(sandbox: TestSandbox, file: string): Record<string, string> {
  const [root] = parseXml([readFileSync(join(sandbox.folder, file), 'utf8')]);
  return Object.fromEntries(
    testCases(root).map(({ attributes, children }) => [attributes.name, children[0]?.tag ?? 'passed']),
  );
}

export function readResult(sandbox: TestSandbox, file: string): RunReport {
  return JSON.parse(readFileSync(join(sandbox.folder, file), 'utf8'));
}

export async function locationsOf(sandbox: TestSandbox, name: string): Promise<string[]> {
  const { clusters } = await sandbox.state();
  return clusters.filter((cluster) => cluster.name === name).map(({ location }) => location);
}

export async function requestsFor(
  sandbox: TestSandbox,
  kind: string,
  name: string,
): Promise<ReceivedRequest[]> {
  const isAbout = ({ path, body }: ReceivedRequest): boolean =>
    path.endsWith(`/clusters/${name}`) || (body as { cluster?: { name: string } })?.cluster?.name === name;
  return (await sandbox.requests()).filter((request) => request.kind === kind && isAbout(request));
}

export function untilGone(sandbox: TestSandbox, name: string): Promise<void> {
  return eventually(async () => (await locationsOf(sandbox, name)).length === 0);
}

export function untilEnded(pid: number): Promise<void> {
  return eventually(() => livingProcesses(pid).length === 0);
}

/** The background process that a message names. */
export function reaperIn(stderr: string): number {
  const pid = /background process \(pid (\d+)/.exec(stderr)?.[1];
  if (!pid) throw new Error(`No background process is named in: ${stderr}`);
  return Number(pid);
}

/** Nothing if no background process for this cluster has anything to do. */
export function reaperLog(sandbox: TestSandbox, name: string): string | undefined {
  const folders = ['state/sandbox/reaper', 'state/reaper'].map((path) => join(sandbox.folder, path));
  const files = folders
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)));
  return readText(files.find((file) => basename(file).startsWith(`${name}-`)) ?? '');
}

export function untilLogged(sandbox: TestSandbox, name: string, text: string): Promise<void> {
  return eventually(() => reaperLog(sandbox, name)?.includes(text));
}

/** The pid that a command writes to this file once it runs. */
export async function pidIn(sandbox: TestSandbox, file: string): Promise<number> {
  const path = join(sandbox.folder, file);
  await eventually(() => existsSync(path) && readFileSync(path, 'utf8').endsWith('\n'));
  return Number(readFileSync(path, 'utf8'));
}
