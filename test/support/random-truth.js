import { isTarget } from './random-account.js';
export { isTarget };
export const mayGo = (account, { owner }) => isTarget(account, owner);
export const mustGo = (account, { owner }) =>
  isTarget(account, owner, true) && (owner.name || !account.hasRerun);
export const isOnlyElsewhere = () => false;
