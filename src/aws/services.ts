import { noteAction, type Aws, type SdkClientClass } from './client.js';

// Each loads on its first call, and only the commands that its file in sdk/ names are bundled.

type Operation<Sdk> = keyof Sdk extends infer Name ? (Name extends `${infer Op}Command` ? Op : never) : never;
type CommandOf<Sdk, Op extends string> = Sdk[`${Op}Command` & keyof Sdk] extends new (
  ...input: never[]
) => infer Command
  ? Command
  : never;
type Input<Command> = Command extends { input: infer Given } ? Given : never;
type Output<Command> = Command extends {
  resolveMiddleware: (...stack: never[]) => (input: never) => Promise<{ output: infer Answer }>;
}
  ? Answer
  : never;

type Service<Sdk> = <Op extends Operation<Sdk>>(
  aws: Aws,
  operation: Op,
  input: Input<CommandOf<Sdk, Op>>,
) => Promise<Output<CommandOf<Sdk, Op>>>;

function service<Sdk extends { Client: SdkClientClass }>(
  prefix: string,
  load: () => Promise<Sdk>,
  settings?: object,
): Service<Sdk> {
  let loading: Promise<Sdk> | undefined;
  return async (aws, operation, input) => {
    const name: string = operation;
    noteAction(`${prefix}:${name}`);
    const sdk = await (loading ??= load());
    const Command = sdk[`${name}Command` as keyof Sdk] as new (given: unknown) => never;
    return aws.service(prefix, sdk.Client, settings)(new Command(input));
  };
}

export const cloudFormation = service('cloudformation', () => import('./sdk/cloudformation.js'));
export const ecr = service('ecr', () => import('./sdk/ecr.js'));
export const efs = service('elasticfilesystem', () => import('./sdk/efs.js'));
export const eks = service('eks', () => import('./sdk/eks.js'));
export const events = service('events', () => import('./sdk/events.js'));
export const kms = service('kms', () => import('./sdk/kms.js'));
export const logs = service('logs', () => import('./sdk/logs.js'));
export const route53 = service('route53', () => import('./sdk/route53.js'));
export const s3 = service('s3', () => import('./sdk/s3.js'), { followRegionRedirects: true });
// A queue's URL would otherwise replace an endpoint that was set in the environment.
export const sqs = service('sqs', () => import('./sdk/sqs.js'), { useQueueUrlAsEndpoint: false });
