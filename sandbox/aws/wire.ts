import XMLBuilder from 'fast-xml-builder';
import { XMLParser } from 'fast-xml-parser';

/** A request to AWS, in whichever of its protocols. */
export interface Call {
  /** As in an IAM action, except that version 2 of Elastic Load Balancing is `elbv2`. */
  service: string;
  action: string;
  region: string;
  accessKey: string;
  /** The query protocol's parameters. */
  params: URLSearchParams;
  path: string;
  method: string;
  headers: Record<string, string>;
  body: string;
}

export interface Reply {
  status: number;
  body: string;
  contentType?: string;
}

/** An error that AWS would answer with. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

export const iamActionOf = ({ service, action }: Call): string =>
  `${{ elbv2: 'elasticloadbalancing', tagging: 'tag' }[service] ?? service}:${action}`;

/** Parsed XML. Lists are under `item` in EC2, and under `member` elsewhere. */
export interface Xml {
  [element: string]: string | Xml | (string | Xml)[] | undefined;
}

const parser = new XMLParser({
  parseTagValue: false,
  ignoreDeclaration: true,
  isArray: (name) => name === 'item' || name === 'member',
});
const builder = new XMLBuilder();

/** The content of the document's root element. */
export const parseXml = (text: string): Xml =>
  Object.values(parser.parse(text) as Record<string, Xml>)[0] ?? {};

export const xmlReply = (root: string, content: Xml, status = 200): Reply => ({
  status,
  contentType: 'text/xml',
  body: builder.build({ [root]: content }),
});

/** Everything at a dotted path, looking through the lists on the way. */
function at(node: Xml[string], path: string): (string | Xml)[] {
  const spread = (value: Xml[string]): (string | Xml)[] => {
    if (value === undefined || value === '') return [];
    if (Array.isArray(value)) return value;
    return typeof value !== 'string' && (value.item ?? value.member)
      ? spread(value.item ?? value.member)
      : [value];
  };
  return path
    .split('.')
    .reduce(
      (nodes, name) => nodes.flatMap((item) => (typeof item === 'string' ? [] : spread(item[name]))),
      spread(node),
    );
}

export const textsAt = (node: Xml | undefined, path: string): string[] =>
  at(node, path).filter((item) => typeof item === 'string');
export const textAt = (node: Xml | undefined, path: string): string | undefined => textsAt(node, path)[0];
export const nodesAt = (node: Xml | undefined, path: string): Xml[] =>
  at(node, path).filter((item) => typeof item !== 'string');

/** The values of the parameters whose names match, such as `/^InstanceId\.\d+$/`. */
export const valuesOf = (params: URLSearchParams, name: RegExp): string[] =>
  [...params].filter(([key]) => name.test(key)).map(([, value]) => value);

export const numbered = (name: string, values: string[]): Record<string, string> =>
  Object.fromEntries(values.map((value, i) => [`${name}.${i + 1}`, value]));

export function errorReply(call: Call, { code, message, status }: ApiError): Reply {
  if (call.headers['x-amz-target']) {
    return {
      status,
      contentType: 'application/x-amz-json-1.1',
      body: JSON.stringify({ __type: code, Message: message }),
    };
  }
  const error = { Code: code, Message: message };
  return call.service === 'ec2'
    ? xmlReply('Response', { Errors: { Error: error }, RequestID: 'sandbox' }, status)
    : xmlReply('ErrorResponse', { Error: { Type: 'Sender', ...error }, RequestId: 'sandbox' }, status);
}

/** One page of items in the order of their keys. The token is the last key, so it survives deletions. */
export function pageOf<T>(
  items: T[],
  keyOf: (item: T) => string,
  token: string | null | undefined,
  size: number,
): { page: T[]; next?: string } {
  const after = Buffer.from(token ?? '', 'hex').toString();
  const rest = items.filter((item) => keyOf(item) > after).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const last = rest.length > size ? rest[size - 1] : undefined;
  return {
    page: rest.slice(0, size),
    next: last === undefined ? undefined : Buffer.from(keyOf(last)).toString('hex'),
  };
}
