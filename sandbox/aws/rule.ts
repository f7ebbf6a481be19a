import type { Region } from './region.js';
import type { Call, Reply, Xml } from './wire.js';

/** One call on its way through the gateway. */
export interface RuleContext {
  region: Region;
  call: Call;
  /** A parameter of the call, or ''. */
  param: (name: string) => string;
  /** Lets moto carry the call out. `then` runs if it succeeds, with its answer if that is XML. */
  forward: (then?: (answer: Xml) => unknown) => Promise<Reply>;
}

/** What AWS does for an action, where moto does otherwise. It throws a `ApiError` to say no. */
export type Rule = (context: RuleContext) => Reply | Promise<Reply>;

export type Rules = Partial<Record<string, Rule>>;
