import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import type { Call, Protocol } from './wire.js';

/** By signing name. `model` is the service's folder in botocore. */
export const REST_SERVICES: Partial<Record<string, { model: string; protocol: Protocol }>> = {
  eks: { model: 'eks', protocol: 'rest-json' },
  elasticfilesystem: { model: 'efs', protocol: 'rest-json' },
  route53: { model: 'route53', protocol: 'rest-xml' },
  s3: { model: 's3', protocol: 'rest-xml' },
};

interface Shape {
  required?: string[];
  members?: Partial<Record<string, { location?: string; locationName?: string }>>;
}

interface Model {
  operations: Record<
    string,
    { http: { method: string; requestUri: string }; input?: { shape: string }; deprecated?: boolean }
  >;
  shapes: Partial<Record<string, Shape>>;
}

interface Route {
  action: string;
  method: string;
  path: RegExp;
  /** What a call must have in its query string. A value of '' allows any. */
  query: [name: string, value: string][];
  headers: string[];
  /** Of the routes that fit a call, the highest is meant. */
  rank: number;
}

/** Names REST calls from AWS's API models, which come with moto's botocore. */
export class RestRoutes {
  private readonly routes = new Map<string, Promise<Route[]>>();

  constructor(private readonly programs: string) {}

  async match(
    model: string,
    { method, path, headers }: Pick<Call, 'method' | 'path' | 'headers'>,
  ): Promise<Pick<Call, 'action' | 'params'>> {
    const loading = this.routes.get(model) ?? readModel(this.programs, model).then(routesOf);
    this.routes.set(model, loading);
    // Not through URL, which would resolve the dots in an object's key.
    const [pathname = '', ...search] = path.split('?');
    const params = new URLSearchParams(search.join('?'));
    const route = (await loading).find(
      (each) =>
        each.method === method &&
        each.path.test(pathname) &&
        each.query.every(([name, value]) => (value === '' ? params.has(name) : params.get(name) === value)) &&
        each.headers.every((name) => name in headers),
    );
    for (const [name, value] of Object.entries(route?.path.exec(pathname)?.groups ?? {}))
      params.set(name, unescape(value));
    return { action: route?.action ?? '', params };
  }
}

async function readModel(programs: string, name: string): Promise<Model> {
  const libraries = join(programs, '..', 'lib');
  const python = (await readdir(libraries)).find((entry) => /^python3\.\d\d+$/.test(entry)) ?? '';
  const versions = join(libraries, python, 'site-packages', 'botocore', 'data', name);
  const folder = join(versions, (await readdir(versions)).sort().at(-1) ?? '');
  const file = join(folder, 'service-2.json');
  // Some builds of botocore compress them.
  const content = await readFile(file).catch(async () => gunzipSync(await readFile(`${file}.gz`)));
  return JSON.parse(content.toString()) as Model;
}

function routesOf({ operations, shapes }: Model): Route[] {
  const routes = Object.entries(operations).map(([action, { http, input, deprecated }]): Route => {
    const { required = [], members = {} } = shapes[input?.shape ?? ''] ?? {};
    const requiredIn = (location: string): string[] =>
      required.flatMap((name) =>
        members[name]?.location === location ? (members[name].locationName ?? name) : [],
      );
    const [template = '', search] = http.requestUri.split('?');
    const query = [
      ...new URLSearchParams(search),
      ...requiredIn('querystring').map((name): [string, string] => [name, '']),
    ];
    const headers = requiredIn('header').map((name) => name.toLowerCase());
    const literals = template.split('/').filter((part) => part !== '' && !part.startsWith('{'));
    const pattern = template
      .replace(/\/$/, '')
      .replace(
        /\{(\w+)(\+?)\}/g,
        (_, name: string, greedy: string) => `(?<${name}>${greedy ? '.' : '[^/]'}+)`,
      );
    const rank = literals.length + query.length + headers.length - (deprecated ? 0.5 : 0);
    return { action, method: http.method, path: new RegExp(`^${pattern}/?$`), query, headers, rank };
  });
  return routes.sort((a, b) => b.rank - a.rank);
}
