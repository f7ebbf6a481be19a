import { successful } from './errors.js';
import { jsonHeaders, signedFor, VERSIONS } from './moto.js';
import { GLOBAL_SERVICES } from './read-call.js';
import { jsonOf, nodesAt, parseXml, type Call, type Reply, type Xml } from './wire.js';

export type Send = (call: Call) => Promise<Reply>;

/** Lists that EC2 names otherwise on the wire. */
const EC2_LISTS: Partial<Record<string, string>> = {
  BlockDeviceMappings: 'BlockDeviceMapping',
  NetworkInterfaces: 'NetworkInterface',
  SecurityGroupIds: 'SecurityGroupId',
  TagSpecifications: 'TagSpecification',
  Tags: 'Tag',
};

/** Nested input as the parameters of the query protocol. */
export function flatten(service: string, input: object): Record<string, string> {
  const entries = (name: string, value: unknown): [string, string][] => {
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean')
      return [[name, String(value)]];
    if (Array.isArray(value))
      return value.flatMap((item, i) =>
        entries(`${name}${service === 'ec2' ? '' : '.member'}.${i + 1}`, item),
      );
    return Object.entries(value ?? {}).flatMap(([key, item]) => {
      const part = (service === 'ec2' ? EC2_LISTS[key] : undefined) ?? key;
      return entries(name === '' ? part : `${name}.${part}`, item);
    });
  };
  return Object.fromEntries(entries('', input));
}

/** One service's calls to the others, through the gateway's rules. A refusal is thrown as an `ApiError`. */
export class Client {
  constructor(
    private readonly send: Send,
    private readonly region: string,
    private readonly via: string,
    private readonly accessKey = '',
  ) {}

  async query(service: string, action: string, input: object = {}): Promise<Xml> {
    const params = new URLSearchParams({
      ...flatten(service, input),
      Action: action,
      Version: VERSIONS[service] ?? '',
    });
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const answer = parseXml(
      (await this.call({ service, action, protocol: 'query', params, headers, body: params.toString() }))
        .body,
    );
    return nodesAt(answer, `${action}Result`)[0] ?? answer;
  }

  ec2(action: string, input: object = {}): Promise<Xml> {
    return this.query('ec2', action, input);
  }

  async json(service: string, action: string, input: object): Promise<unknown> {
    const headers = jsonHeaders(service, this.region, action);
    return jsonOf(
      await this.call({ service, action, protocol: 'json', headers, body: JSON.stringify(input) }),
    );
  }

  /** `path` holds the parameters that EKS takes in the path. */
  async eks(action: string, path: Record<string, string>, input: object = {}): Promise<unknown> {
    const params = new URLSearchParams(path);
    return jsonOf(
      await this.call({ service: 'eks', action, protocol: 'rest-json', params, body: JSON.stringify(input) }),
    );
  }

  async s3(action: string, method: string, Bucket: string, search = '', body = ''): Promise<void> {
    const [params, path] = [new URLSearchParams({ Bucket }), `/${Bucket}${search}`];
    await this.call({ service: 's3', action, protocol: 'rest-xml', params, method, path, body });
  }

  private async call(
    parts: Pick<Call, 'service' | 'action' | 'protocol' | 'body'> & Partial<Call>,
  ): Promise<Reply> {
    const reply = await this.send({
      method: 'POST',
      path: '/',
      params: new URLSearchParams(),
      ...parts,
      headers: { ...signedFor(parts.service, this.region), ...parts.headers },
      region: GLOBAL_SERVICES.includes(parts.service) ? undefined : this.region,
      bytes: Buffer.from(parts.body),
      accessKey: this.accessKey,
      via: this.via,
    });
    return successful(reply, parts.action);
  }
}
