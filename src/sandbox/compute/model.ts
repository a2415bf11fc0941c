import { numberFor } from '../ids.js';
import { computeScope, isZone } from '../locations.js';
import { ApiError } from '../server/api-error.js';
import type { Call } from '../server/route.js';
import type { World } from '../world.js';

export interface Disk {
  project: string;
  /** A zone or a region. */
  location: string;
  name: string;
  sizeGb: number;
  labels: Record<string, string>;
  description: string;
  /** The paths of the machines that it is attached to. */
  users: string[];
  /** When it was last attached. */
  attachedAt?: number;
  boot: boolean;
  createdAt: number;
}

/** A Service's forwarding rule, target pool and firewall rule. */
export interface LoadBalancer {
  project: string;
  region: string;
  name: string;
  /** `NAMESPACE/NAME`. */
  service: string;
  cluster: string;
  nodeTag: string;
  createdAt: number;
}

export interface Filestore {
  project: string;
  location: string;
  name: string;
}

export interface ComputeOperation {
  view: Resource;
  done: Promise<void>;
}

export interface Resource extends Record<string, unknown> {
  name: string;
  selfLink: string;
}

/** `location` is a zone, a region or `global`. */
export function resourcePath(project: string, location: string, collection: string, name: string): string {
  return `projects/${project}/${location === 'global' ? location : computeScope(location)}/${collection}/${name}`;
}

/** The zone or region that a request names, or `global`. */
export function placeOf({ location }: Call): string {
  return location === '-' ? 'global' : location;
}

export function diskPath({ project, location, name }: Pick<Disk, 'project' | 'location' | 'name'>): string {
  return resourcePath(project, location, 'disks', name);
}

export function link(world: World, path: string): string {
  return `${world.url}/compute/v1/${path}`;
}

/** The fields that every resource has. */
export function resource(world: World, kind: string, path: string, createdAt: number): Resource {
  const parts = path.split('/');
  const scope = link(world, parts.slice(0, 4).join('/'));
  return {
    kind: `compute#${kind}`,
    id: numberFor(`${path}${createdAt}`, 19),
    name: parts.at(-1) ?? '',
    creationTimestamp: new Date(createdAt).toISOString().replace('Z', '-00:00'),
    selfLink: link(world, path),
    ...(parts[2] !== 'global' && { [isZone(parts[3] ?? '') ? 'zone' : 'region']: scope }),
  };
}

export function noSuchResource(path: string): ApiError {
  return new ApiError('NOT_FOUND', `The resource '${path}' was not found`);
}

export function alreadyExists(path: string): ApiError {
  return new ApiError('ALREADY_EXISTS', `The resource '${path}' already exists`);
}

export const RESOURCE_NAME = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
