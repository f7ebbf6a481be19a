import { messageOf } from '../base/errors.js';
import { indexBy, present, unique } from '../base/lists.js';
import type { ReadRun, RunState } from '../github/runs.js';
import { parseClusterName } from '../identity/names.js';
import { isOfOtherRepository, LOCAL_REPOSITORY, parseTime, TAG } from '../identity/tags.js';
import { expiringWith, namesIn, readClaims, runIdOf, type Claims } from './claims.js';
import { isClusterObject, isCore, isEksCluster, isLive, type Resource } from './resource.js';

export interface AbandonmentSources {
  /** Unknown means `local`: only clusters made outside GitHub Actions can be ours then. */
  repository: string | undefined;
  readRun: ReadRun | undefined;
  warn: (text: string) => void;
}

/** GitHub's latest answer about a run, and what had been listed before it was asked. */
interface Answer {
  state: Promise<RunState | undefined>;
  covers: Set<string>;
}

/** Finds the owners that are abandoned, from the evidence of every region. */
export class Abandonment {
  /** The latest findings, each with its reason. */
  readonly reasons = new Map<string, string>();
  private readonly answers = new Map<string, Answer>();
  /** The latest attempt of each run that was seen to be complete. Its clusters stay abandoned when a re-run starts. */
  private readonly completed = new Map<string, number>();

  constructor(private readonly sources: AbandonmentSources) {}

  /** After a pause, GitHub is asked anew. */
  forget(): void {
    this.answers.clear();
    this.completed.clear();
  }

  async among(evidence: Resource[], now = Date.now()): Promise<string[]> {
    const claims = readClaims(evidence);
    const byOwner = expiriesByOwner(evidence, claims);
    const owners = unique(evidence.flatMap(({ tags }) => namesIn(tags)));
    // What carries a run's tags alone shows no attempt, so only an answer from after its listing says that its maker has ended.
    const unnamed = indexBy(owners, (owner) => present([runIdOf(owner)]));
    const idsOf = (runId: string): string[] =>
      (unnamed.get(runId) ?? [])
        .flatMap((owner) => byOwner.get(owner) ?? [])
        .filter(isLive)
        .map(({ id }) => id);
    // A run and a cluster that is its own go together, so the latest expiry of either counts. One that cannot be read has not passed.
    const pairs = owners.map((owner) => present([owner, claims.runOf(owner)]));
    const pairsOf = indexBy(pairs, (pair) => pair);
    const isExtended = (owner: string): boolean =>
      (pairsOf.get(owner) ?? [])
        .flat()
        .flatMap((name) => byOwner.get(name) ?? [])
        .some(({ tags }) => TAG.expires in tags && (parseTime(tags[TAG.expires]) ?? Infinity) > now);

    const found = await Promise.all(
      owners.map(async (owner) => {
        const seen = byOwner.get(owner) ?? [];
        const repository = this.sources.repository ?? LOCAL_REPOSITORY;
        if (seen.some(({ tags }) => isOfOtherRepository(tags, repository))) return undefined;
        const expired = isExtended(owner) ? undefined : whyExpired(owner, withoutNamesakes(owner, seen));
        return expired ?? (await this.whyEnded(owner, idsOf));
      }),
    );
    for (const [i, owner] of owners.entries())
      if (found[i] === undefined && this.reasons.has(owner))
        this.sources.warn(`${owner} has stopped being abandoned, so what is left of it stays.`);
    this.reasons.clear();
    for (const [i, why] of found.entries()) if (why !== undefined) this.reasons.set(owners[i] ?? '', why);
    return [...this.reasons.keys()];
  }

  private async whyEnded(owner: string, idsOf: (runId: string) => string[]): Promise<string | undefined> {
    const leg = parseClusterName(owner);
    const runId = leg?.runId ?? runIdOf(owner);
    if (runId === undefined) return undefined;
    const run = await this.stateOf(runId, idsOf(runId));
    if (run?.isCompleted) this.completed.set(runId, run.attempt);
    // A later attempt than GitHub reported began after GitHub was asked, and is alive.
    const hasEnded = leg ? leg.attempt <= (this.completed.get(runId) ?? 0) : run?.isCompleted;
    return hasEnded ? 'its run has completed' : undefined;
  }

  private stateOf(runId: string, ids: string[]): Promise<RunState | undefined> {
    const { readRun, warn } = this.sources;
    if (!readRun || !/^[1-9]\d*$/.test(runId)) return Promise.resolve(undefined);
    const earlier = this.answers.get(runId);
    if (earlier && ids.every((id) => earlier.covers.has(id))) return earlier.state;
    const state = readRun(runId).catch((error: unknown) => {
      warn(
        `GitHub did not say whether run ${runId} has ended (${messageOf(error)}), so only its expiry counts.`,
      );
      return undefined;
    });
    this.answers.set(runId, { state, covers: new Set(ids) });
    return state;
  }
}

/** Each borrower of a network overwrites the expiry there, so that counts only for one that has none elsewhere. */
function expiriesByOwner(evidence: Resource[], claims: Claims): Map<string, Resource[]> {
  const byOwner = indexBy(evidence, (resource) => expiringWith(resource, claims.of(resource)));
  for (const [owner, all] of byOwner) {
    const own = all.filter((one) => {
      const { borrowers } = claims.of(one);
      return borrowers.length < 2 || !borrowers.includes(owner);
    });
    if (own.some(({ tags }) => TAG.expires in tags && TAG.repository in tags)) byOwner.set(owner, own);
  }
  return byOwner;
}

/** For an owner with no expiry still to come. */
function whyExpired(owner: string, evidence: Resource[]): string | undefined {
  const expiries = present(evidence.map(({ tags }) => tags[TAG.expires]));
  // A cluster is one attempt's, but what has only a run's tags may be a later attempt's, and so needs an expiry of its own.
  const isKnown = expiries.length >= (runIdOf(owner) === undefined ? 1 : Math.max(1, evidence.length));
  // A test can put our tags on a load balancer of a cluster that lives on, but not on its machines or its VPC.
  // In EKS it can add a node group too.
  const ofEks = evidence.filter(isEksCluster).flatMap(({ vpcIds = [] }) => vpcIds);
  const isInEks = ({ id, vpcIds = [id] }: Resource): boolean =>
    vpcIds.some((vpc) => ofEks.includes(vpc)) || evidence.some((one) => isEksCluster(one) && !one.vpcIds);
  const core = parseClusterName(owner)
    ? []
    : evidence.filter((one) => isEksCluster(one) || (isCore(one) && !isInEks(one)));
  const isOurs = (core.length > 0 ? core : evidence).some(({ tags }) => TAG.repository in tags);
  return isOurs && isKnown ? `it expired at ${expiries.sort().at(-1) ?? ''}` : undefined;
}

/** Anybody may name a Cluster object `dev`, so it speaks for what is in AWS only if some of that lies in its VPC. */
function withoutNamesakes(owner: string, evidence: Resource[]): Resource[] {
  const inAws = evidence.filter((one) => !isClusterObject(one));
  if (inAws.length === 0 || parseClusterName(owner)) return evidence;
  const vpcIds = new Set(inAws.flatMap(({ id, vpcIds = [id] }) => vpcIds));
  return evidence.filter((one) => !isClusterObject(one) || one.vpcIds?.some((id) => vpcIds.has(id)));
}
