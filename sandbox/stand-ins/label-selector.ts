import type { V1LabelSelector } from '@kubernetes/client-node';

/** An empty selector matches everything. */
export function selects(
  { matchLabels = {}, matchExpressions = [] }: V1LabelSelector,
  labels: Partial<Record<string, string>> = {},
): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = labels[key];
      const isFound = value !== undefined && (operator.includes('Exist') || values.includes(value));
      return isFound === ['In', 'Exists'].includes(operator);
    })
  );
}
