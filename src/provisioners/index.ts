import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../base/errors.js';
import { present } from '../base/lists.js';
import { keyOf, type Options } from '../base/options.js';
import { oneOf } from '../base/values.js';
import type { OpenCluster } from '../cluster/cluster.js';
import type { Provisioner } from '../cluster/provisioner.js';
import {
  legOptions,
  provisionCommandOptions,
  sharedOptions,
  type ClusterRequest,
} from '../cluster/request.js';
import { environmentOptions } from '../cluster/user-commands.js';
import { clusterApi } from './cluster-api/index.js';
import { command } from './command/index.js';
import { eksctl } from './eksctl/index.js';
import { hypershift } from './hypershift/index.js';
import { none } from './none.js';

/** Asked in this order. Cluster API is last, since it takes whatever no other does. */
export const PROVISIONERS: Provisioner[] = [command, none, eksctl, hypershift, clusterApi];

const NAMES = PROVISIONERS.map(({ name }) => name).sort();

/** Each provisioner knows the types of its part. */
const allOf = (table: 'options' | 'lifecycleOptions' | 'openOptions'): object =>
  Object.fromEntries(PROVISIONERS.flatMap((one) => Object.entries(one[table] ?? {})));

export const clusterOptions = {
  provisioner: {
    description: `What makes the cluster, from: ${NAMES.join(', ')}. By default it follows from the other options, or else is \`cluster-api\`.`,
    value: oneOf(NAMES),
  },
  ...sharedOptions,
  ...allOf('options'),
  ...legOptions,
  ...environmentOptions,
} satisfies Options;

export const provisionOptions = { ...clusterOptions, ...provisionCommandOptions } satisfies Options;
export const stageOptions = allOf('lifecycleOptions');

export const openOptions = {
  provisioner: {
    description: `What made the cluster, from: ${NAMES.join(', ')}. With \`management-kubeconfig\` it need not be given.`,
    value: oneOf(NAMES),
  },
  ...allOf('openOptions'),
} satisfies Options;

/** The one that is named or implied. An option that it would ignore is refused, since the cluster would not be the one meant. */
export async function chooseProvisioner(request: ClusterRequest): Promise<Provisioner> {
  const chosen = PROVISIONERS.find(({ name }) => name === request.provisioner) ?? (await impliedBy(request));
  const own = [...chosen.takes, ...Object.keys({ ...chosen.options, ...chosen.lifecycleOptions })];
  const all: Options = { ...sharedOptions, ...allOf('options'), ...stageOptions };
  const given = new Map<string, unknown>(Object.entries(request));
  const inVain = Object.entries(all).flatMap(([name, option]) => {
    const value = given.get(keyOf(name, option));
    const isUnset = [undefined, {}, option.value.safeParse(option.default).data].some((usual) =>
      isDeepStrictEqual(value, usual),
    );
    return isUnset || own.includes(name) ? [] : name;
  });
  if (inVain.length > 0)
    throw new InputError(`The ${chosen.name} provisioner does not take ${inVain.join(', ')}.`);
  return chosen;
}

async function impliedBy(request: ClusterRequest): Promise<Provisioner> {
  for (const one of PROVISIONERS) if (await one.isImplied?.(request)) return one;
  return clusterApi;
}

export const hasCanary = (name?: string): boolean =>
  PROVISIONERS.some((one) => one.name === name && one.hasCanary);

/** Asks each provisioner, or the one that is named. An address that none knows is a bare kubeconfig. */
export const openCluster: OpenCluster = async (address, access) => {
  for (const provisioner of PROVISIONERS.filter(({ name }) => name === (address.provisioner ?? name))) {
    const cluster = await provisioner.open?.(address, access);
    if (cluster) return cluster;
  }
  const kube = (await import('../cluster/connect.js')).openKubeconfig(address.kubeconfig, access);
  return { kube, controllerNamespaces: present(PROVISIONERS.map((one) => one.controllerNamespaces)) };
};
