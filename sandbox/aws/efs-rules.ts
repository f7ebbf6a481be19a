import { successful } from './errors.js';
import { giveToService } from './interfaces.js';
import type { Rules } from './rule.js';
import { DELAYS } from './settings.js';
import { jsonOf, jsonReply, textsAt } from './wire.js';

type MountTarget = Record<'MountTargetId' | 'FileSystemId' | 'NetworkInterfaceId' | 'LifeCycleState', string>;

/** Mount targets in one region: deleted slowly, and holding an interface until they are. */
export function efsRules(): Rules {
  const interfaces = new Map<string, string>();
  const deleting = new Set<string>();

  return {
    async CreateMountTarget({ region, forward }) {
      const reply = await forward();
      if (reply.status >= 300) return reply;
      const { MountTargetId, FileSystemId, NetworkInterfaceId } = jsonOf(reply) as MountTarget;
      await region.refresh(NetworkInterfaceId);
      giveToService(region, NetworkInterfaceId, {
        description: `EFS mount target for ${FileSystemId} (${MountTargetId})`,
        type: 'efs',
        groupIds: textsAt(region.get(NetworkInterfaceId), 'groupSet.groupId'),
      });
      interfaces.set(MountTargetId, NetworkInterfaceId);
      return reply;
    },

    async DescribeMountTargets({ forward }) {
      const reply = await forward();
      if (reply.status >= 300) return reply;
      const answer = jsonOf(reply) as { MountTargets: MountTarget[] };
      for (const target of answer.MountTargets)
        if (deleting.has(target.MountTargetId)) target.LifeCycleState = 'deleting';
      return jsonReply(answer);
    },

    DeleteMountTarget({ region, call, param, forward }) {
      const id = param('MountTargetId');
      const interfaceId = interfaces.get(id);
      if (interfaceId === undefined) return forward();
      if (!deleting.has(id)) {
        deleting.add(id);
        region.later(DELAYS.mountTarget, async () => {
          successful(await forward(), call.action);
          region.forget(interfaceId);
          interfaces.delete(id);
        });
      }
      return { status: 204, headers: {}, body: '' };
    },
  };
}
