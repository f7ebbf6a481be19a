// The library's whole surface. The build copies this file beside the bundle, so it imports nothing.

/** Any other option of the command, by its flag's name in camel case. See docs/options.md. */
export type Options = Record<
  string,
  string | number | boolean | string[] | Record<string, string> | undefined
>;

export interface ProvisionOptions extends Options {
  region?: string;
  controlPlane?: 'standalone' | 'hosted';
  /** Choose it yourself if cleanup is to find a cluster whose provisioning failed. */
  runId?: string;
  name?: string;
  /** Paths. */
  template?: string | string[];
  addons?: string | string[];
  variables?: Record<string, string>;
  /** Paths, by the name of the variable that gets their content. */
  variableFiles?: Record<string, string>;
  nameVariable?: string;
  /** Such as `40m`. */
  timeout?: string;
}

export interface Cluster {
  runId: string;
  clusterName: string;
  /** A path. */
  kubeconfig: string;
  managementKubeconfig: string;
}

export interface ValidateOptions extends Options {
  kubeconfig?: string;
  clusterName?: string;
  managementKubeconfig?: string;
  phases?: string[];
  timeout?: string;
}

export interface Validation {
  result: 'passed';
  /** `skipped` lists the checks that a phase left out. */
  phases: { name: string; status: 'passed' | 'skipped'; message: string; skipped: string[] }[];
}

export interface CleanupOptions extends Options {
  region?: string | string[];
  runId?: string;
  name?: string;
  clusterName?: string | string[];
  dryRun?: boolean;
  timeout?: string;
}

export interface Cleanup extends Record<
  'deleted' | 'planned' | 'kept',
  { kind: string; id: string; region: string }[]
> {
  /** `planned` is the result of a dry run. */
  result: 'clean' | 'planned';
}

export interface Control {
  /** Cancels the work, as Ctrl-C would. */
  signal?: AbortSignal;
  /** Hears each line of progress. By default they go to standard error. */
  onProgress?: (line: string) => void;
}

/** What a function rejects with unless it succeeded. */
export interface Failure extends Error {
  /** 1: a phase failed, or something is left or unknown. 2: bad input. */
  exitCode: number;
  /** What the command prints with `--json`, if it got that far. */
  data?: unknown;
}

export function provision(options: ProvisionOptions, control?: Control): Promise<Cluster>;
/** It takes what `provision` returned. */
export function validate(options: ValidateOptions | Cluster, control?: Control): Promise<Validation>;
export function cleanup(options: CleanupOptions, control?: Control): Promise<Cleanup>;
