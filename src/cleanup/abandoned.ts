import { messageOf } from '../base/errors.js';
import { indexBy, present, unique } from '../base/lists.js';
import type { ReadRun, RunState } from '../github/runs.js';
import { parseClusterName } from '../identity/names.js';
import {
  isOfOtherRepository,
  LOCAL_REPOSITORY,
  parseTime,
  sharersOf,
  TAG,
  type Tags,
} from '../identity/tags.js';
import { clustersNamedBy, runOfUnnamedCluster, subjectsOf } from './selector.js';

export interface Court {
  /** Unknown means `local`: only clusters made outside GitHub Actions can be ours then. */
  repository: string | undefined;
  readRun: ReadRun | undefined;
  warn: (text: string) => void;
}

/** Judges which clusters are abandoned. One judge serves every region, and asks GitHub once about each run. */
export class AbandonmentJudge {
  /** The latest verdicts, each with its reason. */
  readonly abandoned = new Map<string, string>();
  /** All that has been seen of each cluster, in any region, since the tags themselves are deleted along the way. */
  private readonly evidence = new Map<string, Map<string, Tags>>();
  private readonly runs = new Map<string, Promise<RunState | undefined>>();

  constructor(private readonly court: Court) {}

  /** The abandoned clusters among those that these tags name. */
  async abandonedAmong(tagSets: Tags[], now = Date.now()): Promise<string[]> {
    for (const [cluster, seen] of indexBy(tagSets, subjectsOf)) {
      const distinct = seen.map(
        (tags) => [JSON.stringify([tags[TAG.repository], tags[TAG.expires]]), tags] as const,
      );
      this.evidence.set(cluster, new Map([...(this.evidence.get(cluster) ?? []), ...distinct]));
    }
    const clusters = unique(tagSets.flatMap((tags) => [...clustersNamedBy(tags), ...sharersOf(tags)]));
    await Promise.all(
      clusters.map(async (cluster) => {
        const why = await this.whyAbandoned(cluster, [...(this.evidence.get(cluster)?.values() ?? [])], now);
        if (why === undefined) this.abandoned.delete(cluster);
        else this.abandoned.set(cluster, why);
      }),
    );
    return clusters.filter((cluster) => this.abandoned.has(cluster));
  }

  private async whyAbandoned(cluster: string, evidence: Tags[], now: number): Promise<string | undefined> {
    const repository = this.court.repository ?? LOCAL_REPOSITORY;
    if (evidence.some((tags) => isOfOtherRepository(tags, repository))) return undefined;

    const isOurs = evidence.some((tags) => TAG.repository in tags);
    const expiries = present(evidence.map((tags) => tags[TAG.expires]));
    // The latest counts, and one that cannot be read has not passed.
    const haveAllPassed =
      expiries.length > 0 && expiries.every((text) => (parseTime(text) ?? Infinity) <= now);
    if (isOurs && haveAllPassed) return `it expired at ${expiries.sort().at(-1) ?? ''}`;

    const leg = parseClusterName(cluster);
    const runId = leg?.runId ?? runOfUnnamedCluster(cluster);
    const run = runId === undefined ? undefined : await this.stateOf(runId);
    // A later attempt than GitHub reported began after GitHub was asked, and is alive.
    return run?.isCompleted && (leg?.attempt ?? 1) <= run.attempt ? `its run has completed` : undefined;
  }

  private stateOf(runId: string): Promise<RunState | undefined> {
    const { readRun, warn } = this.court;
    if (!readRun || !/^[1-9]\d*$/.test(runId)) return Promise.resolve(undefined);
    const state =
      this.runs.get(runId) ??
      readRun(runId).catch((error: unknown) => {
        warn(
          `GitHub did not say whether run ${runId} has ended (${messageOf(error)}), so only its expiry counts.`,
        );
        return undefined;
      });
    this.runs.set(runId, state);
    return state;
  }
}
