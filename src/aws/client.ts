import { AutoScalingClient } from '@aws-sdk/client-auto-scaling';
import { EC2Client } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancingClient } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2Client } from '@aws-sdk/client-elastic-load-balancing-v2';
import { IAMClient } from '@aws-sdk/client-iam';
import { ResourceGroupsTaggingAPIClient } from '@aws-sdk/client-resource-groups-tagging-api';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { ServiceQuotasClient } from '@aws-sdk/client-service-quotas';
import { STSClient } from '@aws-sdk/client-sts';
import type { AwsCredentialIdentity, MiddlewareStack } from '@smithy/types';
import pLimit from 'p-limit';
import pRetry from 'p-retry';
import { formatDuration, SECOND } from '../base/duration.js';
import { proxyAgent } from '../base/proxy.js';
import { withDeadline } from '../base/wait.js';
import { checkAnswers } from './answers.js';
import { AwsError, toAwsError, troubleOf, type Trouble } from './errors.js';
import { Pacer } from './rate-limits.js';

/** Sends an SDK command with pacing, retries and a time limit. It fails with an `AwsError`. */
export type Send = <Output>(command: {
  resolveMiddleware: (...stack: never[]) => (input: never) => Promise<{ output: Output }>;
}) => Promise<Output>;

/** One region's services. */
export interface Aws {
  region: string;
  ec2: Send;
  elb: Send;
  elbv2: Send;
  autoScaling: Send;
  secrets: Send;
  tagging: Send;
  iam: Send;
  quotas: Send;
  sts: Send;
  /** Any other service, by its prefix in IAM. Its client is made when it is first asked for. */
  service: (prefix: string, Client: SdkClientClass, settings?: object) => Send;
  /** The same account's services in another region. */
  inRegion: (region: string) => Aws;
  credentials: () => Promise<AwsCredentialIdentity>;
}

export interface AwsSettings {
  region: string;
  /** Ends every call, and every wait for a turn or a retry. */
  signal: AbortSignal;
  /** How long one try may take. */
  callTimeoutMs?: number;
}

export type ConnectAws = (settings: AwsSettings) => Aws;

export const CALL_TIMEOUT = 20 * SECOND;
const CALLS_AT_ONCE = 16;
const TRIES: Partial<Record<Trouble, number>> = { throttled: 12, transient: 4, timeout: 2 };

interface SdkClient {
  middlewareStack: unknown;
  send(command: never, options: { abortSignal: AbortSignal }): Promise<unknown>;
}

export type SdkClientClass = new (config: object) => SdkClient;

/** `overrides` replaces the endpoint and credentials that the SDK would find by itself. */
export function connectAws(
  settings: AwsSettings,
  overrides: { endpoint?: string; credentials?: AwsCredentialIdentity } = {},
): Aws {
  // The SDK ignores the proxy variables unless it is given an agent that reads them.
  const agent = proxyAgent();
  const base = {
    region: settings.region,
    maxAttempts: 1,
    requestHandler: { httpAgent: agent, httpsAgent: agent },
    ...overrides,
  };
  const sts = new STSClient(base);
  const config = { ...base, credentials: () => sts.config.credentials() };
  const others = new Map<unknown, Send>();
  const regions = new Map<string, Aws>();
  const aws: Aws = {
    region: settings.region,
    service(prefix, Client, more) {
      if (!others.has(Client))
        others.set(Client, sender(prefix, new Client({ ...config, ...more }), settings));
      return others.get(Client) as Send;
    },
    inRegion(region) {
      if (!regions.has(region)) regions.set(region, connectAws({ ...settings, region }, overrides));
      return regions.get(region) as Aws;
    },
    ec2: sender('ec2', new EC2Client(config), settings),
    elb: sender('elasticloadbalancing', new ElasticLoadBalancingClient(config), settings),
    elbv2: sender('elasticloadbalancing', new ElasticLoadBalancingV2Client(config), settings),
    autoScaling: sender('autoscaling', new AutoScalingClient(config), settings),
    secrets: sender('secretsmanager', new SecretsManagerClient(config), settings),
    tagging: sender('tag', new ResourceGroupsTaggingAPIClient(config), settings),
    iam: sender('iam', new IAMClient(config), settings),
    quotas: sender('servicequotas', new ServiceQuotasClient(config), settings),
    sts: sender('sts', sts, settings),
    credentials: config.credentials,
  };
  regions.set(settings.region, aws);
  return aws;
}

/** The action that was last sent, from which `allPages` learns what its caller's function lists. */
let lastAction = '';
export const noteAction = (action: string): void => void (lastAction = action);

function sender(
  service: string,
  client: SdkClient,
  { signal, callTimeoutMs = CALL_TIMEOUT }: AwsSettings,
): Send {
  // A limit per service, so that one that hangs cannot starve the others.
  const limit = pLimit(CALLS_AT_ONCE);
  const pacer = new Pacer();
  checkAnswers(service, client.middlewareStack as MiddlewareStack<object, object>);

  const tryOnce = (action: string, command: object): Promise<unknown> =>
    withDeadline(signal, callTimeoutMs, async (abortSignal) => {
      try {
        abortSignal.throwIfAborted();
        return await client.send(command as never, { abortSignal });
      } catch (error) {
        signal.throwIfAborted();
        if (!abortSignal.aborted) throw error instanceof AwsError ? error : toAwsError(action, error);
        throw new AwsError(action, 'TimeoutError', `no answer in ${formatDuration(callTimeoutMs)}`);
      }
    });

  const send = (command: object): Promise<unknown> => {
    const action = `${service}:${operationOf(command)}`;
    noteAction(action);
    const failures = new Map<Trouble | undefined, number>();
    return pRetry(
      async () => {
        await pacer.turnOf(action, signal);
        return limit(() => tryOnce(action, command));
      },
      {
        signal,
        retries: Infinity,
        minTimeout: 100,
        maxTimeout: 5 * SECOND,
        randomize: true,
        shouldRetry: ({ error }) => {
          const trouble = troubleOf(error);
          const tries = (failures.get(trouble) ?? 0) + 1;
          failures.set(trouble, tries);
          return trouble !== undefined && tries < (TRIES[trouble] ?? 1);
        },
      },
    );
  };
  return send as Send;
}

/** The build keeps class names, and the SDK names each command's class after its operation. */
const operationOf = (command: object): string => command.constructor.name.replace(/^_|Command\d*$/g, '');

/** Collects every page. Short and empty pages may still carry a token, and the last token may be ''. */
export async function allPages<T>(
  page: (token: string | undefined) => Promise<[items: T[] | undefined, next: string | undefined]>,
): Promise<T[]> {
  const all: T[] = [];
  const seen = new Set<string | undefined>();
  let token: string | undefined;
  do {
    const [answer, action] = [page(token), lastAction];
    const [items = [], next] = await answer;
    if (seen.has(next)) throw new AwsError(action, 'UnexpectedAnswer', 'it gave the same page token twice.');
    seen.add(next);
    all.push(...items);
    token = next;
  } while (token);
  return all;
}
