import { gunzipSync } from 'node:zlib';
import { parse } from 'yaml';
import { z } from 'zod';
import { signedFor } from '../aws/moto.js';
import type { Region } from '../aws/region.js';
import { IMAGE_OWNERS } from '../aws/settings.js';
import { AMZ_JSON, textAt, type Xml } from '../aws/wire.js';

/** The two modules of cloud-init that bootstrap providers use. */
export interface CloudConfig {
  /** By path. */
  files: Partial<Record<string, string>>;
  commands: string[];
}

const CLOUD_CONFIG = z.object({
  write_files: z.array(z.object({ path: z.string(), content: z.string().default('') })).nullish(),
  runcmd: z.array(z.union([z.string(), z.array(z.string())])).nullish(),
});

const unzipped = (data: Buffer): string =>
  (data[0] === 0x1f && data[1] === 0x8b ? gunzipSync(data) : data).toString();

export async function readUserData(region: Region, instance: Xml): Promise<string> {
  const InstanceId = textAt(instance, 'instanceId') ?? '';
  const answer = await region.ec2('DescribeInstanceAttribute', { InstanceId, Attribute: 'userData' });
  const given = unzipped(Buffer.from(textAt(answer, 'userData.value') ?? '', 'base64'));
  return given.includes('text/cloud-boothook') ? fetchSecrets(region, instance, given) : given;
}

/** What cloud-init makes of user data. Undefined if it is of any other sort. */
export function cloudConfigIn(text: string, hostname: string): CloudConfig | undefined {
  if (!/^(## template: jinja\n)?#cloud-config\n/.test(text)) return undefined;

  const rendered = text.replace(/\{\{ *(ds\.meta_data|v1)\.(local_)?hostname *\}\}/g, hostname);
  const { write_files: files, runcmd } = CLOUD_CONFIG.parse(parse(rendered) ?? {});
  return {
    files: Object.fromEntries((files ?? []).map(({ path, content }) => [path, content])),
    commands: (runcmd ?? []).map((command) => [command].flat().join(' ')),
  };
}

export const imageOf = (region: Region, instance: Xml): Promise<Xml> =>
  region.ec2('DescribeImages', {
    'Filter.1.Name': 'image-id',
    'Filter.1.Value.1': textAt(instance, 'imageId') ?? '',
  });

/** Does what the AWS provider's boot hook does. That needs an instance profile, and fails on a stock image. */
async function fetchSecrets(region: Region, instance: Xml, hook: string): Promise<string> {
  const [prefix, chunks] = [/^SECRET_PREFIX="(.+)"$/m, /^CHUNKS="(\d+)"$/m].map(
    (line) => line.exec(hook)?.[1],
  );
  if (prefix === undefined || !textAt(instance, 'iamInstanceProfile.arn')) return '';
  if (textAt(await imageOf(region, instance), 'imagesSet.imageOwnerId') === IMAGE_OWNERS.amazon) return '';

  const headers = {
    ...signedFor('secretsmanager', region.name),
    'content-type': AMZ_JSON,
    'x-amz-target': 'secretsmanager.GetSecretValue',
  };
  const parts: Buffer[] = [];
  for (let i = 0; i < Number(chunks); i++) {
    const body = JSON.stringify({ SecretId: `${prefix}-${i}` });
    const reply = await region.moto.forward({ method: 'POST', path: '/', headers, body });
    const { SecretBinary } = JSON.parse(reply.body.toString()) as { SecretBinary?: string };
    if (SecretBinary === undefined) return '';
    parts.push(Buffer.from(SecretBinary, 'base64'));
  }
  return unzipped(Buffer.concat(parts));
}
