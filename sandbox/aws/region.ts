import type { EventEmitter } from 'node:events';
import pLimit from 'p-limit';
import { Client, type Send } from './client.js';
import { EC2, EC2_KINDS, idsIn, kindOf, type Ec2Kind } from './ec2-kinds.js';
import type { Moto } from './moto.js';
import { ACCOUNT, DELAYS, type GatewaySettings } from './settings.js';
import { nodesAt, ApiError, textAt, textsAt, type Xml } from './wire.js';

export type TagMap = Record<string, string>;

export const tagsOf = (item: Xml): TagMap =>
  Object.fromEntries(
    nodesAt(item, 'tagSet').map((tag) => [textAt(tag, 'key') ?? '', textAt(tag, 'value') ?? '']),
  );

export type InstanceEvents = EventEmitter<Record<'launched' | 'terminated', [id: string, region: Region]>>;

/**
 * One region of the account. It keeps a copy of moto's EC2 resources, refreshed after each write,
 * with the gateway's corrections on top. Rules and listings read that copy.
 */
export class Region {
  /** The tags of what has been deleted, which the Tagging API goes on showing. */
  readonly tombstones = new Map<string, TagMap>();
  /** By ARN, what the Tagging API shows beyond EC2 and moto's own list. A deletion removes nothing. */
  readonly tagged = new Map<string, TagMap>();
  /** Writes go one at a time, so that a rule's check and its write see the same account. */
  readonly exclusively = pLimit(1);
  private readonly items = new Map<Ec2Kind, Map<string, Xml>>(EC2_KINDS.map((kind) => [kind, new Map()]));
  private readonly corrections = new Map<string, Xml>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private isClosed = false;
  private loading: Promise<void> | undefined;

  constructor(
    readonly name: string,
    readonly moto: Moto,
    readonly settings: GatewaySettings,
    readonly instances: InstanceEvents,
    private readonly onError: (error: unknown) => void,
    private readonly send: Send,
  ) {}

  /** How a service calls others, with a caller's rights or else its own. A rule may only read with it, as writes wait for the rule. */
  clientOf(service: string, accessKey?: string): Client {
    const send: Send = (call) => (this.isClosed ? new Promise(() => undefined) : this.send(call));
    return new Client(send, this.name, service, accessKey);
  }

  arn(service: string, resource: string): string {
    return `arn:aws:${service}:${this.name}:${ACCOUNT}:${resource}`;
  }

  /** The time to record for what is created now. */
  now(): Date {
    return new Date(Date.now() - this.settings.backdateMs);
  }

  ec2(action: string, params: Record<string, string> = {}): Promise<Xml> {
    return this.moto.ask('ec2', this.name, action, params);
  }

  /** A write that no rule checks, as AWS's own services make them. */
  async write(action: string, params: Record<string, string>): Promise<Xml> {
    const answer = await this.ec2(action, params);
    await this.refreshAfter(action, JSON.stringify(params), JSON.stringify(answer));
    return answer;
  }

  all(kind: Ec2Kind): Xml[] {
    return [...(this.items.get(kind)?.values() ?? [])];
  }

  where(kind: Ec2Kind, path: string, value: string): Xml[] {
    return this.all(kind).filter((item) => textsAt(item, path).includes(value));
  }

  get(id: string | null | undefined): Xml | undefined {
    const kind = kindOf(id ?? '');
    return kind && this.items.get(kind)?.get(id ?? '');
  }

  /** Replaces elements in what moto says of a resource, from now on. */
  correct(id: string, elements: Xml): void {
    this.corrections.set(id, { ...this.corrections.get(id), ...elements });
    Object.assign(this.get(id) ?? {}, elements);
  }

  forget(id: string): void {
    const [kind, item] = [kindOf(id), this.get(id)];
    if (!kind || !item) return;
    this.tombstones.set(id, tagsOf(item));
    this.items.get(kind)?.delete(id);
    this.corrections.delete(id);
  }

  /** Finishes a slow operation after its delay. */
  later(delayMs: number, finish: () => Promise<unknown>): void {
    this.pause(delayMs)
      .then(() => this.exclusively(finish))
      .catch(this.onError);
  }

  /** Starts work of many steps, which goes on after the call has been answered. */
  inBackground(work: () => Promise<unknown>): void {
    this.pause(0)
      .then(work)
      .catch((error: unknown) => this.isClosed || this.onError(error));
  }

  /** Waits for one of AWS's delays. It never ends once the region is closed. */
  pause(delayMs: number): Promise<void> {
    return new Promise((resolve) => {
      if (this.isClosed) return;
      const timer = setTimeout(() => {
        this.timers.delete(timer);
        resolve();
      }, delayMs * this.settings.delayScale);
      this.timers.add(timer);
    });
  }

  async until(isDone: () => Promise<boolean>): Promise<void> {
    while (!(await isDone())) await this.pause(DELAYS.poll);
  }

  /** Drops the slow operations that are not due, and waits for the writes under way, since moto may outlive it. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.timers.forEach(clearTimeout);
    await this.exclusively(() => undefined);
  }

  /** moto takes long to set EC2 up in a region, so that waits for the first call that needs it. */
  loadEc2(): Promise<void> {
    return (this.loading ??= this.loadAll());
  }

  private async loadAll(): Promise<void> {
    // moto comes with over a thousand stock images and snapshots, which are nobody's to delete.
    for (const kind of EC2_KINDS) if (kind !== EC2.image && kind !== EC2.snapshot) await this.load(kind);
  }

  /** Copies what moto lists. */
  async load(kind: Ec2Kind, params: Record<string, string> = {}): Promise<string[]> {
    const found = nodesAt(await this.ec2(kind.describe, params), kind.set);
    return found.flatMap((item) => {
      const id = textAt(item, kind.idElement) ?? '';
      const isStock = kind === EC2.snapshot && textAt(item, 'ownerId') !== ACCOUNT;
      if (isStock || this.tombstones.has(id)) return [];
      this.items.get(kind)?.set(id, { ...item, ...this.corrections.get(id) });
      return id;
    });
  }

  async refresh(id: string): Promise<void> {
    const kind = kindOf(id);
    if (!kind) return;
    const listed = await this.load(kind, { [`${kind.idParameter}.1`]: id }).catch((error: unknown) => {
      if (error instanceof ApiError && /NotFound/.test(error.code)) return [] as string[];
      throw error;
    });
    if (!listed.includes(id)) this.forget(id);
    else if (kind === EC2.launchTemplate) {
      // moto goes on listing a template with the tags that it was made with.
      const answer = await this.ec2('DescribeTags', {
        'Filter.1.Name': 'resource-id',
        'Filter.1.Value.1': id,
      });
      const item = nodesAt(answer, 'tagSet').map(({ key, value }) => ({ key, value }));
      this.correct(id, { tagSet: { item } });
    }
  }

  /** Refreshes whatever a write may have changed: what it names, and what those are attached to. */
  async refreshAfter(action: string, request: string, answer: string): Promise<void> {
    const isCreation = /^(Create|Run|Allocate)/.test(action) && action !== 'CreateTags';
    const named = idsIn(request).flatMap((id) => (kindOf(id) ? [id] : this.holdersOfLink(id)));
    // Making something in a network changes nothing of the network itself.
    const changed = named.filter((id) => !isCreation || !/^(vpc|subnet|sg|ami|vpce-svc)-/.test(id));
    const made = idsIn(answer).filter(
      (id) => kindOf(id) && !this.get(id) && !id.startsWith('ami-') && !named.includes(id),
    );
    const attached = /^(Attach|Detach|Associate|Disassociate|Replace)/.test(action)
      ? changed.flatMap((id) => this.attachedTo(id))
      : [];
    for (const id of new Set([...changed, ...made, ...attached])) await this.refresh(id);
    for (const id of made.flatMap((item) => this.attachedTo(item))) if (!this.get(id)) await this.refresh(id);
  }

  /** The resources that show an association or an attachment. */
  private holdersOfLink(linkId: string): string[] {
    const kinds = [EC2.routeTable, EC2.networkAcl, EC2.address, EC2.networkInterface];
    return kinds.flatMap((kind) =>
      this.all(kind).flatMap((item) =>
        JSON.stringify(item).includes(linkId) ? textsAt(item, kind.idElement) : [],
      ),
    );
  }

  private attachedTo(id: string): string[] {
    return idsIn(JSON.stringify(this.get(id) ?? {})).filter((other) =>
      /^(i|vol|eni|eipalloc)-[0-9a-f]/.test(other),
    );
  }
}
