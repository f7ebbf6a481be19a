import { appendFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runProgram } from '../../src/base/program.js';
import { unpackedEnvironment } from '../programs.js';

export const BRIDGE_ADDRESS = '10.77.0.1';
const BRIDGE = 'nodes';
const MOST_NODES = 240;

/** A node's place on the bridge. */
export interface NodeAddresses {
  number: number;
  address: string;
  podCidr: string;
}

/**
 * The network inside the sandbox's own namespaces: a bridge that joins the control planes and the
 * nodes, and names for load balancers. It has no way out.
 */
export class PrivateNetwork {
  private nodes = 0;
  private names = 0;

  private constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** Only for a process in fresh network and mount namespaces. */
  static async create(unpacked: string, folder: string): Promise<PrivateNetwork> {
    const network = new PrivateNetwork(unpackedEnvironment(unpacked));
    const links = (await network.ip('-o link show up')).trim();
    if (links !== '') throw new Error(`The sandbox has no network namespace of its own: it can see ${links}`);

    await network.ip('link set lo up');
    // An address of its own, or the bridge would take a new one whenever a node leaves.
    await network.ip(`link add ${BRIDGE} address 02:00:0a:4d:00:01 type bridge`);
    await network.ip(`address add ${BRIDGE_ADDRESS}/24 dev ${BRIDGE}`);
    await network.ip(`link set ${BRIDGE} up`);
    await writeFile('/proc/sys/net/ipv4/ip_forward', '1');
    await writeFile('/proc/sys/net/bridge/bridge-nf-call-iptables', '0').catch(() => undefined);

    const hosts = join(folder, 'hosts');
    await writeFile(hosts, '127.0.0.1 localhost\n');
    await runProgram('mount', ['--bind', hosts, '/etc/hosts']);
    return network;
  }

  allocate(): NodeAddresses {
    const number = ++this.nodes;
    if (number > MOST_NODES) throw new Error(`A sandbox can start ${MOST_NODES} real nodes in its life.`);
    return { number, address: `10.77.0.${number + 1}`, podCidr: `10.244.${number}.0/24` };
  }

  /** Gives the network namespace of a process an `eth0` on the bridge. */
  async connect({ number, address, podCidr }: NodeAddresses, pid: number): Promise<void> {
    await this.ip(`link add node${number} type veth peer name eth0 netns ${pid}`);
    await this.ip(`link set node${number} master ${BRIDGE} up`);
    await this.ip(`route add ${podCidr} via ${address}`);
  }

  /** Makes a name resolve to a loopback address of its own, and returns that. */
  async publish(hostname: string): Promise<string> {
    const number = ++this.names;
    const address = `127.1.${Math.floor(number / 250)}.${(number % 250) + 1}`;
    await appendFile('/etc/hosts', `${address} ${hostname}\n`);
    return address;
  }

  private ip(command: string): Promise<string> {
    return runProgram('ip', command.split(' '), { env: this.env });
  }
}
