import { sleep } from '../../../process/wait.js';
import { type Api, unless } from '../api/client.js';
import { hasEnded, type Node, type Pod, pathOf } from '../api/objects.js';
import type { Machine } from '../contract.js';
import { addressPool, nodeConditions, nodeObject, relabelling } from './node-object.js';
import { BARE, mirrorPod, NODES_WITH_SYSTEM_PODS } from './system-pods.js';

const NODES = '/api/v1/nodes';

export interface Member {
  machine: Machine;
  address: string;
  ready: boolean;
  /** It runs no system pods. */
  bare: boolean;
}

export async function podsOn(api: Api, node: string, signal?: AbortSignal): Promise<Pod[]> {
  const path = `/api/v1/pods?fieldSelector=spec.nodeName%3D${node}`;
  return (await api.request<{ items: Pod[] }>('GET', path, undefined, signal)).items;
}

/** A cluster's running machines, and their Node objects. */
export class Fleet {
  readonly members = new Map<string, Member>();
  readonly #api: Api;
  readonly #nextAddress = addressPool(1);
  readonly #changes = new Map<string, Promise<void>>();

  constructor(api: Api) {
    this.#api = api;
  }

  async add(machines: Machine[]): Promise<void> {
    const registrations = machines.map((machine) => {
      const bare = this.members.size >= NODES_WITH_SYSTEM_PODS;
      const member = { machine, bare, address: this.#nextAddress(), ready: machine.readyAfterMs <= 0 };
      this.members.set(machine.name, member);
      return this.#change(machine.name, () => this.#register(member));
    });
    await this.#api.whileUp(Promise.all(registrations));
  }

  async update(machines: Machine[]): Promise<void> {
    const updates = machines.map((machine) => {
      const member = this.members.get(machine.name);
      if (!member) return undefined;
      const before = member.machine;
      member.machine = machine;
      return this.#change(machine.name, () => this.#relabel(before, machine));
    });
    await this.#api.whileUp(Promise.all(updates));
  }

  async remove(name: string, keepNode: boolean): Promise<void> {
    this.members.delete(name);
    await this.#api.whileUp(this.#change(name, () => (keepNode ? this.#abandon(name) : this.#erase(name))));
  }

  /** Resolves once the changes asked for so far have reached the API. */
  async settled(): Promise<void> {
    await Promise.all(this.#changes.values());
  }

  /** Changes to one node keep their order, also across an outage. */
  #change(name: string, work: () => Promise<unknown>): Promise<unknown> {
    const result = Promise.resolve(this.#changes.get(name)).then(work);
    const ended = result.catch(this.#api.report).then(() => {
      if (this.#changes.get(name) === ended) this.#changes.delete(name);
    });
    this.#changes.set(name, ended);
    return result;
  }

  async #register(member: Member): Promise<void> {
    const { machine, address, ready, bare } = member;
    const labels = { ...machine.labels, ...(bare && { [BARE]: 'true' }) };
    const node = await this.#api.create(NODES, nodeObject({ ...machine, labels }, address, ready));
    if (!node) {
      // An earlier machine of this name left its Node behind.
      await this.#erase(machine.name);
      return this.#register(member);
    }
    if (!bare) await this.#api.create('/api/v1/namespaces/kube-system/pods', mirrorPod(node));
    if (!ready) this.#boot(member).catch(this.#api.report);
  }

  async #boot(member: Member): Promise<void> {
    const { name, readyAfterMs } = member.machine;
    await sleep(readyAfterMs, this.#api.signal);
    if (this.members.get(name) !== member) return;
    member.ready = true;
    await this.#change(name, () => this.#setReady(name, 'True'));
  }

  async #relabel(before: Machine, after: Machine): Promise<void> {
    const path = `${NODES}/${after.name}`;
    const node = await this.#api.request<Node>('GET', path).catch(unless(404));
    if (!node) return;
    const patched = await this.#api.patch(path, relabelling(node, before, after)).catch(unless(409));
    if (!patched) await this.#relabel(before, after);
  }

  async #abandon(name: string): Promise<void> {
    await this.#setReady(name, 'Unknown');
    const running = (await podsOn(this.#api, name)).filter((pod) => !hasEnded(pod));
    await Promise.all(
      running.map((pod) => {
        const conditions = pod.status.conditions?.map((condition) =>
          condition.type === 'Ready' ? { ...condition, status: 'False' } : condition,
        );
        return this.#api.patch(`${pathOf('pods', pod)}/status`, { status: { conditions } });
      }),
    );
  }

  async #erase(name: string): Promise<void> {
    await this.#api.delete(`${NODES}/${name}`);
    const pods = await podsOn(this.#api, name);
    await Promise.all(pods.map((pod) => this.#api.delete(pathOf('pods', pod), pod.metadata.uid)));
  }

  #setReady(name: string, ready: 'True' | 'Unknown'): Promise<unknown> {
    return this.#api.patch(`${NODES}/${name}/status`, { status: { conditions: nodeConditions(ready) } });
  }
}
