const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** How Helm lays values over a chart's defaults, and how a merge patch works: maps merge, and null removes. */
export function merged<T extends object>(base: T, over: unknown): T {
  const result: Record<string, unknown> = { ...(base as Record<string, unknown>) };
  for (const [key, value] of Object.entries(isMap(over) ? over : {})) {
    const under = result[key];
    result[key] = isMap(value) ? merged(isMap(under) ? under : {}, value) : value;
  }
  return Object.fromEntries(Object.entries(result).filter(([, value]) => value !== null)) as T;
}
