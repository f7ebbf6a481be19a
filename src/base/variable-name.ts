export const variableFor = (name: string): string => `CLUSTER_E2E_${name.toUpperCase().replaceAll('-', '_')}`;
