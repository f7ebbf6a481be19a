import type { V1PodSpec } from '@kubernetes/client-node';
import { randomBytes } from 'node:crypto';
import { SECOND } from '../base/duration.js';
import { messageOf } from '../base/errors.js';
import { present } from '../base/lists.js';
import { pending, withDeadline } from '../base/wait.js';
import {
  conditionOf,
  manifest,
  NAMESPACES,
  PODS,
  SERVICE_ACCOUNTS,
  type KubeEvent,
  type KubeObject,
  type Manifest,
  type Pod,
} from '../kube/objects.js';
import { watchUntil } from '../kube/watch.js';
import type { Context, Step } from '../report/events.js';
import type { Subject } from './phase.js';

export interface Probe {
  namespace: string;
  /** Fresh for each probe, so that nothing left by another can pass for an answer. */
  nonce: string;
}

/** A cancelled action has seven seconds in all. */
const TIME_TO_TIDY = 3 * SECOND;
const NOBODY = 65534;

/** Runs `work` in a namespace of its own. */
export async function withProbe<T>(
  { guest, probeNamespaces }: Subject,
  phase: string,
  step: Step,
  work: (probe: Probe) => Promise<T>,
): Promise<T> {
  const namespace = `cluster-e2e-${phase}-${randomBytes(4).toString('hex')}`;
  const labels = {
    'app.kubernetes.io/managed-by': 'cluster-e2e',
    'pod-security.kubernetes.io/enforce': 'restricted',
  };
  probeNamespaces.push(namespace);
  await guest.apply(manifest(NAMESPACES, { name: namespace, labels }));
  // A pod is refused until its namespace has the default service account.
  const accounts = { api: SERVICE_ACCOUNTS, namespace, name: 'default' };
  await watchUntil(
    guest,
    `namespace ${namespace}`,
    { accounts },
    ({ accounts }) => accounts[0] ?? pending('no service account yet'),
    { signal: step.signal },
  );
  return work({ namespace, nonce: randomBytes(16).toString('hex') });
}

/** It has a time limit of its own, so that it also works after a time-out or a cancel. */
export async function removeProbes({ guest, probeNamespaces }: Subject, { report }: Context): Promise<void> {
  const remove = (name: string): Promise<void> =>
    withDeadline(undefined, TIME_TO_TIDY, (signal) =>
      guest.with({ signal }).delete(NAMESPACES, { name }),
    ).catch((error: unknown) => {
      report({ type: 'warning', text: `The probe's namespace ${name} is still there: ${messageOf(error)}` });
    });
  await Promise.all(probeNamespaces.splice(0).map(remove));
}

export interface ProbePod {
  name: string;
  image: string;
  /** A shell script. It finds the nonce in $NONCE, if it was given one. */
  script: string;
  nonce?: string;
  /** Mounted at /data. */
  volume: { emptyDir: object } | { persistentVolumeClaim: { claimName: string } };
}

/** A pod that passes the `restricted` Pod Security level. */
export function probePod(namespace: string, { name, image, script, nonce, volume }: ProbePod): Manifest {
  const spec: V1PodSpec = {
    restartPolicy: 'Never',
    terminationGracePeriodSeconds: 1,
    automountServiceAccountToken: false,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: NOBODY,
      runAsGroup: NOBODY,
      // A new volume belongs to root.
      fsGroup: NOBODY,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [
      {
        name: 'probe',
        image,
        command: ['sh', '-ec', script],
        env: present([nonce !== undefined && { name: 'NONCE', value: nonce }]),
        // What it says comes back in its status. Logs would need the tunnel to the nodes.
        terminationMessagePolicy: 'FallbackToLogsOnError',
        securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
        volumeMounts: [{ name: 'data', mountPath: '/data' }],
      },
    ],
    volumes: [{ name: 'data', ...volume }],
  };
  return manifest(PODS, { name, namespace, labels: { probe: name } }, { spec });
}

export const lastWordsOf = (pod: Pod): string =>
  pod.status?.containerStatuses?.[0]?.state?.terminated?.message?.trim() ?? '';

/** "pod writer is Pending (ImagePullBackOff)" */
export function stateOfPod(pod: Pod, events: KubeEvent[]): string {
  const waiting = pod.status?.containerStatuses?.[0]?.state?.waiting;
  const detail =
    warningAbout(pod, events) ??
    waiting?.message ??
    waiting?.reason ??
    conditionOf(pod, 'PodScheduled')?.message;
  return `pod ${pod.metadata.name} is ${pod.status?.phase ?? 'Pending'}${detail ? ` (${detail})` : ''}`;
}

/** The latest warning that was recorded about an object. */
export function warningAbout({ metadata }: KubeObject, events: KubeEvent[]): string | undefined {
  const latest = events
    .filter(({ type, involvedObject }) => type === 'Warning' && involvedObject.uid === metadata.uid)
    .sort((a, b) => Number(a.metadata.resourceVersion) - Number(b.metadata.resourceVersion))
    .at(-1);
  return latest && `${latest.reason ?? 'Warning'}: ${latest.message ?? ''}`;
}
