/** Anything shorter would blank out ordinary words, and is no secret worth the name. */
const SHORTEST = 8;

/** Values that must reach no log or report. */
export class Secrets {
  private values: string[] = [];

  /** Returns whether it is a new one. */
  add(secret: string): boolean {
    if (secret.length < SHORTEST || this.values.includes(secret)) return false;
    // A kubeconfig holds its key in base64, and programs print it decoded, a line at a time.
    const decoded = Buffer.from(secret, 'base64').toString();
    const keyLines = decoded.startsWith('-----BEGIN')
      ? decoded.split(/\r?\n/).filter((line) => /^[\w+/=]{16,}$/.test(line))
      : [];
    // Longest first, so that one that contains another goes whole.
    this.values = [...this.values, secret, ...keyLines].sort((a, b) => b.length - a.length);
    return true;
  }

  redact(text: string): string {
    return this.values.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
  }

  /** A copy of plain data, with every string in it redacted. */
  redactAll<T>(data: T): T {
    return JSON.parse(JSON.stringify(data), (_key, value: unknown) =>
      typeof value === 'string' ? this.redact(value) : value,
    ) as T;
  }
}
