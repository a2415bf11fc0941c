import type { RequestKind } from '../faults/requests.js';
import type { World } from '../world.js';

/** What a request is about, for faults to match. */
export interface Subject {
  kind: RequestKind;
  changes: boolean;
  project?: string | undefined;
  location?: string | undefined;
  cluster?: string | undefined;
  pool?: string | undefined;
  /** Where its nodes go. */
  zones?: string[] | undefined;
}

export interface Call extends Subject {
  world: World;
  project: string;
  /** `-` when the path names none. */
  location: string;
  /** The path's last variable, where it is not a cluster or a pool. */
  name: string;
  query: Record<string, string>;
  body: unknown;
}

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  kind: RequestKind;
  /** What only the body says about the subject. */
  about?: (body: unknown) => Partial<Subject>;
  handle: (call: Call) => unknown;
}

export interface ReceivedRequest {
  /** Epoch milliseconds. */
  at: number;
  kind: RequestKind;
  /** Whether it asks for a change. Some of Compute Engine's reads are POSTs. */
  changes: boolean;
  account: string | undefined;
  method: string;
  /** As sent, without the query. */
  path: string;
  body: unknown;
  /** 0 if no reply was sent. */
  status: number;
}

const REQUESTS_KEPT = 50_000;

export function recordRequest(world: World, request: ReceivedRequest): void {
  world.requests.push(request);
  if (world.requests.length > REQUESTS_KEPT) world.requests.splice(0, REQUESTS_KEPT / 10);
}
