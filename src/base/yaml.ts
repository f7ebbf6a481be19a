import {
  Composer,
  isAlias,
  isMap,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  Scalar,
  stringify,
  visit,
  type Document,
  type Node,
} from 'yaml';
import { InputError } from './errors.js';

const DEEPEST = 100;
const MOST_VALUES = 50_000;
const MOST_ALIASES = 200;

/** Kubernetes and Helm read YAML 1.1, where an unquoted `on` or `1e3` is no string. */
export const toYaml = (value: unknown): string =>
  stringify(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 });

export interface YamlDocument {
  value: unknown;
  /** Where it starts. */
  line: number;
}

export interface ScalarPlace {
  line: number;
  isKey: boolean;
  /** From the document down. */
  parents: readonly unknown[];
  /** In a list, puts these entries in the scalar's place. */
  replaceWith: (entries: unknown[]) => void;
}

export interface YamlSettings {
  /** May change a scalar's value once the structure is fixed. */
  onScalar?: (scalar: Scalar, place: ScalarPlace) => void;
  /** With this, the last of a key that is given twice counts. Without it, that is refused. */
  onRepeatedKey?: (line: number) => void;
  /** Multiplies the limit on values. */
  scale?: number;
}

/**
 * The documents that are not empty, read as Kubernetes would. An error names the line and never quotes it,
 * since it may hold a key. `what` starts the error's sentence.
 */
export function readYaml(text: string, what: string, settings: YamlSettings = {}): YamlDocument[] {
  const { onScalar, onRepeatedKey, scale = 1 } = settings;
  const mostValues = scale * MOST_VALUES;
  const lines = new LineCounter();
  const lineAt = (offset = 0): number => lines.linePos(offset).line;
  const refuse = (offset: number | undefined, cause: string): never => {
    throw new InputError(`${what} has bad YAML at line ${lineAt(offset)}: ${cause}.`);
  };

  const documents = parse(text, lines, mostValues, refuse);
  let values = 0;
  return documents.flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const [at] = error.pos;
      // Text copied from a web page has these, and nobody can see them.
      if (text.split('\n')[lineAt(at) - 1]?.includes('\u00a0')) refuse(at, 'a no-break space');
      refuse(at, error.code.toLowerCase().replaceAll('_', ' '));
    }

    // An alias counts as all that it stands for, which is how a small file can ask for gigabytes.
    const sizes = new Map<string, number>();
    const sizeOf = (node: Node): number => {
      let size = 0;
      visit(node, { Node: (_key, part) => void (size += isAlias(part) ? (sizes.get(part.source) ?? 0) : 1) });
      return size;
    };
    let aliases = 0;
    const replacements = new Map<unknown, unknown[]>();
    visit(document, {
      Node(key, node, path) {
        const at = node.range?.[0];
        if (isAlias(node)) {
          if (!sizes.has(node.source)) refuse(at, 'an alias with no anchor before it');
          if (path.some((parent) => 'anchor' in parent && parent.anchor === node.source))
            refuse(at, 'an alias of itself');
          if (++aliases > MOST_ALIASES) refuse(at, `more than ${MOST_ALIASES} aliases`);
        }
        values += isAlias(node) ? (sizes.get(node.source) ?? 0) : 1;
        if (values > mostValues) refuse(at, `more than ${mostValues} values, counting what aliases repeat`);
        if (!isAlias(node) && node.anchor) sizes.set(node.anchor, sizeOf(node));
        if (!isScalar(node)) return;
        const replaceWith = (entries: unknown[]): void => void replacements.set(node, entries);
        onScalar?.(node, { line: lineAt(at), isKey: key === 'key', parents: path, replaceWith });
      },
    });
    visit(document, {
      Seq(_key, list) {
        list.items = list.items.flatMap(
          (item) => replacements.get(item)?.map((entry) => new Scalar(entry)) ?? item,
        );
      },
      Map(_key, { items }) {
        const seen = new Set<unknown>();
        for (const { key } of items) {
          if (!isScalar(key))
            return refuse(
              isMap(key) ? key.range?.[0] : document.range[0],
              'a key that is no plain value (quote what starts with {{)',
            );
          if (seen.size < seen.add(key.value).size) continue;
          if (onRepeatedKey) onRepeatedKey(lineAt(key.range?.[0]));
          else refuse(key.range?.[0], 'a key that is given twice');
        }
        return undefined;
      },
    });

    let value: unknown;
    try {
      value = document.toJS();
    } catch {
      refuse(document.range[0], 'aliases that repeat too much, or a merge of what is no map');
    }
    return value === null ? [] : { value, line: lineAt(document.contents?.range[0]) };
  });
}

/** Token by token, so that a limit is met before the stack or the memory is. */
function parse(
  text: string,
  lines: LineCounter,
  mostValues: number,
  refuse: (offset: number, cause: string) => never,
): Document.Parsed[] {
  lines.addNewLine(0);
  const parser = new Parser(lines.addNewLine);
  const composer = new Composer({
    version: '1.1',
    // Kubernetes leaves dates and 12:30 as text.
    customTags: (tags) =>
      tags.filter(
        (tag) => typeof tag === 'string' || !(tag.tag.endsWith(':timestamp') || tag.format === 'TIME'),
      ),
    // Its own check takes quadratic time.
    uniqueKeys: false,
  });
  const documents: Document.Parsed[] = [];
  let lexemes = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) documents.push(...composer.next(token));
    if (parser.stack.length > DEEPEST) refuse(parser.offset, `nesting deeper than ${DEEPEST}`);
    if (++lexemes > 5 * mostValues) refuse(parser.offset, `more than ${mostValues} values`);
  }
  for (const token of parser.end()) documents.push(...composer.next(token));
  return [...documents, ...composer.end(true, text.length)];
}
