import { fieldAt } from '../../src/kube/objects.js';
import type { ControlPlane } from '../kubernetes/control-plane.js';
import { installAdmission } from '../kubernetes/webhooks.js';
import { CLUSTER_CLASSES } from './kinds.js';

const ADVICE = 'Use a template that lists its objects, or check this one with provision --dry-run.';

/** Nothing here would make a class's objects, so its cluster would wait until the time-out. */
export const refuseClusterClasses = (plane: ControlPlane): Promise<void> =>
  installAdmission(plane, {
    name: 'cluster-class',
    type: 'Validating',
    group: 'cluster.x-k8s.io',
    resources: ['clusterclasses', 'clusters'],
    operations: ['CREATE', 'UPDATE'],
    judge: (object) => {
      const isClass = object.kind === CLUSTER_CLASSES.kind;
      if (!isClass && fieldAt(object, 'spec.topology') === undefined) return {};
      const subject = isClass ? '' : ', which a Cluster with a topology needs';
      return { refusal: `the sandbox has no stand-in for ClusterClass${subject}. ${ADVICE}` };
    },
  });
