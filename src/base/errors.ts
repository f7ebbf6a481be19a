/** The user asked for something that cannot be done. Nothing was touched, and the exit code is 2. */
export class InputError extends Error {}

/** The reason carried by every aborted signal: a deadline passed, or somebody cancelled. */
export class Interruption extends Error {}

export function messageOf(error: unknown): string {
  // A connection that fails on both IPv4 and IPv6 is an AggregateError with no message of its own.
  if (error instanceof AggregateError && error.message === '') return error.errors.map(messageOf).join('; ');
  return isError(error) ? error.message : String(error);
}

/** The `code` of a socket or file error, such as ENOENT. */
export function systemCodeOf(error: unknown): string | undefined {
  return isError(error) && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

function isError(value: unknown): value is Error {
  return typeof value === 'object' && value !== null && 'message' in value;
}
