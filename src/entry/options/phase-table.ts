import { PINNED } from '../../base/versions.js';
import {
  DEFAULT_FOCUS,
  DEFAULT_HOLLOW_NODES,
  PHASE_NAMES,
  type PhaseName,
} from '../../phases/runner/phase.js';
import type { Option, Options } from '../../base/options.js';
import { boolean, integer, listOf, matching, oneOf, parsed, text, type Value } from '../../base/values.js';

const image = matching(/^[\w][\w./:@-]*$/, 'an image reference');

const url = (isUsable: (url: URL) => boolean, expected: string): Value<string> =>
  parsed((given) => {
    const read = URL.parse(given);
    return read?.hostname && isUsable(read) ? read.href : undefined;
  }, expected);

export const phases = (defaults: string): Option<PhaseName[]> & { default: string } => ({
  description: `The phases to run, from: ${PHASE_NAMES.join(', ')}.`,
  value: listOf(oneOf(PHASE_NAMES)),
  default: defaults,
});

export const phaseOptions = {
  'data-path': {
    description: '`false` skips, visibly, the checks that need running pods or a route from this machine.',
    value: boolean,
    default: 'true',
  },
  'probe-image': {
    description: "The probes' image, which has to be a BusyBox.",
    value: image,
    default: PINNED.probeImage,
  },
  'ingress-url': {
    description: 'The canary that `ingress` asks for.',
    value: url(
      ({ protocol, username, password }) => /^https?:$/.test(protocol) && username + password === '',
      'an http or https URL with no user or password',
    ),
  },
  'ingress-proxy': {
    description:
      'A proxy through which `ingress` also asks: `http://`, `https://` or `socks5://`. It resolves the name.',
    value: url(({ protocol }) => /^(https?|socks5h?):$/.test(protocol), 'an http, https or socks5 URL'),
    isSecret: true,
  },
  'hollow-nodes': {
    description: `How many fake nodes the \`hollow-nodes\` phase registers. By default it is ${DEFAULT_HOLLOW_NODES}.`,
    value: integer(1, 10_000),
  },
  focus: {
    description: `A regular expression for the tests that \`conformance\` runs. By default it is \`${DEFAULT_FOCUS}\`.`,
    value: text,
  },
  skip: { description: 'A regular expression for the tests that `conformance` leaves out.', value: text },
  parallel: {
    description: 'How many tests `conformance` runs at once.',
    value: integer(1, 100),
    default: '1',
  },
  'conformance-image': {
    description: "By default it is `registry.k8s.io/conformance` at the server's version.",
    value: image,
  },
} satisfies Options;
