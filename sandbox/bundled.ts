import { fileURLToPath } from 'node:url';

/** The path of one of the bundle's entry points. All the bundle's files are in one folder. */
export const bundled = (name: string): string => fileURLToPath(new URL(`${name}.mjs`, import.meta.url));
