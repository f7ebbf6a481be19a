import { InputError } from '../../base/errors.js';
import { PHASE_NAMES, type PhaseName, type PhaseSettings } from './phase.js';

export interface ValidateOptions extends PhaseSettings {
  phases: PhaseName[];
  /** Absent: the one in the cluster's Secret in the management cluster. */
  kubeconfig?: string;
  clusterName?: string;
  managementKubeconfig?: string;
  namespace: string;
  region?: string;
  accountId?: string;
  repository?: string;
  keepOnFailureMs?: number;
  timeoutMs: number;
}

type Choice = PhaseSettings & Pick<ValidateOptions, 'phases'>;

/** Whether `data-path: false` leaves the phase nothing to check. */
export function isIdle(
  phase: PhaseName,
  { dataPath, ingressProxy, conformanceResults }: PhaseSettings,
): boolean {
  const needsPods: Partial<Record<PhaseName, boolean>> = {
    streams: true,
    network: true,
    ingress: ingressProxy === undefined,
    conformance: conformanceResults === undefined,
  };
  return !dataPath && needsPods[phase] === true;
}

/** The phases in their order. A long conformance run is not begun on a cluster whose streams fail. */
export function phasesToRun({ phases, conformanceResults }: Choice): PhaseName[] {
  const runsTests = phases.includes('conformance') && conformanceResults === undefined;
  return PHASE_NAMES.filter((name) => phases.includes(name) || (name === 'streams' && runsTests));
}

export const needsCluster = ({ phases, conformanceResults }: Choice): boolean =>
  phases.some((phase) => phase !== 'conformance' || conformanceResults === undefined);

/** Says of each phase's own option that was given in vain. */
export function unusedOptions(choice: Choice): string[] {
  const owners: [string, unknown, PhaseName][] = [
    ['ingress-url', choice.ingressUrl, 'ingress'],
    ['ingress-proxy', choice.ingressProxy, 'ingress'],
    ['hollow-nodes', choice.hollowNodes, 'hollow-nodes'],
    ['focus', choice.focus, 'conformance'],
    ['skip', choice.skip, 'conformance'],
    ['parallel', choice.parallel === 1 ? undefined : choice.parallel, 'conformance'],
    ['conformance-image', choice.conformanceImage, 'conformance'],
    ['conformance-results', choice.conformanceResults, 'conformance'],
  ];
  return owners
    .filter(([, value, phase]) => value !== undefined && !choice.phases.includes(phase))
    .map(([option, , phase]) => `${option} has no effect, since phases does not include ${phase}.`);
}

/** Refuses what is wrong whichever cluster the phases are for. */
export function checkPhases(choice: Choice): void {
  const { phases } = choice;
  if (phases.length === 0) throw new InputError(`phases is empty. Choose from: ${PHASE_NAMES.join(', ')}.`);
  if (phases.includes('ingress') && choice.ingressUrl === undefined)
    throw new InputError('The ingress phase needs ingress-url.');
  if (phases.every((phase) => isIdle(phase, choice)))
    throw new InputError(`data-path is false, which leaves ${phases.join(' and ')} nothing to check.`);
}

export function checkValidateOptions(options: ValidateOptions): void {
  const { phases, kubeconfig, clusterName, managementKubeconfig } = options;
  checkPhases(options);
  if (managementKubeconfig !== undefined && clusterName === undefined) {
    throw new InputError('management-kubeconfig needs cluster-name, to say which of its clusters is meant.');
  }
  if (managementKubeconfig === undefined && phases.includes('deletion')) {
    throw new InputError('The deletion phase needs cluster-name and management-kubeconfig.');
  }
  if (managementKubeconfig === undefined && kubeconfig === undefined && needsCluster(options)) {
    throw new InputError(
      'There is no cluster to validate. Give kubeconfig, or cluster-name and management-kubeconfig.',
    );
  }
}
