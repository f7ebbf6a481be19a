import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { commandLine } from '../base/command-line.js';
import { formatDuration } from '../base/duration.js';
import { PINNED } from '../base/versions.js';
import { parseClusterName, runPrefix } from '../identity/names.js';
import { kubeconfigPathOf } from '../provisioners/cluster-api/kind.js';
import { REJECTED } from '../kube/manifest-files.js';
import type { Diagnosis } from '../report/diagnosis.js';
import type { ValidateOptions } from '../phases/runner/options.js';
import { DEFAULT_VALIDATE_TIMEOUT, PHASE_NAMES } from '../phases/runner/phase.js';
import type { ClusterAddress, Failure } from './diagnose-cluster.js';

type Subject = ClusterAddress & Partial<ValidateOptions>;

/** The commands that run the failed phase again, and that destroy the cluster now. One that could not work is left out. */
export function commandsFor(
  subject: Subject,
  { step, message }: Failure,
  isKept: boolean,
): Pick<Diagnosis, 'rerun' | 'destroy'> {
  const { clusterName, managementKubeconfig, region, isTemporary } = subject;
  if (isTemporary && !isKept) return {};
  // The job's own management clusters go with it, and any other would make the cluster anew.
  const { runId = '' } = parseClusterName(clusterName ?? '') ?? {};
  const isOfJob = basename(managementKubeconfig ?? '').startsWith(runPrefix(runId));
  const lasting = isOfJob ? undefined : managementKubeconfig;
  return {
    rerun:
      step === 'test' || message.includes(REJECTED)
        ? undefined
        : rerunOf(subject, step, isTemporary ? lasting : managementKubeconfig),
    destroy:
      clusterName &&
      commandLine('cleanup --ignore-keep', {
        ...destroyFlags(clusterName, region),
        'management-kubeconfig': lasting,
        'account-id': subject.accountId,
      }),
  };
}

function rerunOf(subject: Subject, step: string, management: string | undefined): string | undefined {
  const { clusterName, region, namespace, parallel = 1, timeoutMs = 0 } = subject;
  const saved = kubeconfigPathOf(clusterName ?? '');
  const kubeconfig =
    subject.kubeconfig ?? (management === undefined && existsSync(saved) ? saved : undefined);
  const phases =
    PHASE_NAMES.find((name) => name === step) ?? (step === 'connect' ? subject.phases?.join() : 'ready');
  if (management === undefined && (kubeconfig === undefined || phases?.includes('deletion')))
    return undefined;

  const own: Partial<Record<string, Record<string, string | undefined>>> = {
    ingress: {
      'ingress-url': subject.ingressUrl,
      // With a password in it, it has to come from its variable.
      'ingress-proxy': subject.ingressProxy?.includes('@') ? undefined : subject.ingressProxy,
    },
    'hollow-nodes': { 'hollow-nodes': subject.hollowNodes?.toString() },
    conformance: {
      focus: subject.focus,
      skip: subject.skip,
      parallel: parallel > 1 ? String(parallel) : undefined,
      'conformance-image': subject.conformanceImage,
      'conformance-results': subject.conformanceResults,
    },
  };
  return commandLine('validate', {
    phases,
    kubeconfig,
    'cluster-name': clusterName,
    region,
    ...(management !== undefined && { 'management-kubeconfig': management, namespace }),
    'account-id': subject.accountId,
    'data-path': subject.dataPath === false ? 'false' : undefined,
    'probe-image': subject.probeImage === PINNED.probeImage ? undefined : subject.probeImage,
    ...Object.fromEntries((phases?.split(',') ?? []).flatMap((phase) => Object.entries(own[phase] ?? {}))),
    timeout: timeoutMs > DEFAULT_VALIDATE_TIMEOUT ? formatDuration(timeoutMs) : undefined,
  });
}

/** One of ours is destroyed with its whole leg, since a kept hosted cluster also keeps its host. */
function destroyFlags(clusterName: string, region: string | undefined): Record<string, string | undefined> {
  const leg = parseClusterName(clusterName);
  return { ...(leg ? { 'run-id': leg.runId, name: leg.name } : { 'cluster-name': clusterName }), region };
}
