import type { Filter } from '../../resource.js';

/** The input that EC2's Describe calls share. Paged calls draw on a larger rate limit than unpaged ones. */
export function page(
  filter: Filter | undefined,
  NextToken: string | undefined,
  MaxResults = 1000,
): { Filters?: Filter[]; NextToken?: string; MaxResults: number } {
  return { Filters: filter && [filter], NextToken, MaxResults };
}
