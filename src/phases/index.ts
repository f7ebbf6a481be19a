import { ccm } from './ccm.js';
import { conformance } from './conformance.js';
import { csi } from './csi.js';
import { deletion } from './deletion.js';
import { hollowNodes } from './hollow-nodes.js';
import { ingress } from './ingress.js';
import { kubelet } from './kubelet.js';
import { network } from './network.js';
import { ready } from './ready.js';
import type { Phase } from './runner/phase.js';
import { scale } from './scale.js';
import { streams } from './streams.js';
import { upgrade } from './upgrade.js';

/** In the order in which they are reported. */
export const PHASES: Phase[] = [
  ready,
  ccm,
  csi,
  streams,
  network,
  ingress,
  kubelet,
  hollowNodes,
  conformance,
  scale,
  upgrade,
  deletion,
];
