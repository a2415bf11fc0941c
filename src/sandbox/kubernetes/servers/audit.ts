import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ApiRequest } from '../contract.js';

export const AUDIT_LOG = 'audit.log';

export const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'None', userGroups: ['system:masters'] }, { level: 'Metadata' }],
};

interface AuditEvent {
  auditID: string;
  requestReceivedTimestamp: string;
  requestURI: string;
  verb: string;
  user: { username?: string };
  userAgent?: string;
  responseStatus?: { code?: number };
}

/** Users' requests, in the order in which they arrived. */
export async function readRequests(folder: string): Promise<ApiRequest[]> {
  const log = await readFile(join(folder, AUDIT_LOG), 'utf8');
  // A watch is logged when it starts and again when it ends.
  const requests = new Map<string, ApiRequest>();
  for (const event of log.split('\n').flatMap(parseLine)) {
    requests.set(event.auditID, {
      at: Date.parse(event.requestReceivedTimestamp),
      verb: event.verb,
      uri: event.requestURI,
      user: event.user.username ?? '',
      userAgent: event.userAgent ?? '',
      status: event.responseStatus?.code ?? 0,
    });
  }
  return [...requests.values()].sort((a, b) => a.at - b.at);
}

function parseLine(line: string): AuditEvent[] {
  try {
    return [JSON.parse(line)];
  } catch {
    // Still being written, or cut short when the server went down.
    return [];
  }
}
