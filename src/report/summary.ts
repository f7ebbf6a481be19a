import { formatDuration } from '../base/duration.js';
import { count, indexBy, present } from '../base/lists.js';
import { headlineOf, type Diagnosis } from './diagnosis.js';
import { titleOf } from './events.js';
import { commandsOf } from './kept.js';
import type { ReadCommand } from './read-reports.js';
import { inert } from './text.js';
import { timelineOf } from './timeline.js';

/** A comment holds 65,536 characters, and a job summary more. */
const LONGEST_SUMMARY = 60_000;
const LONGEST_TEXT = 400;
const MOST_LEFTOVERS = 30;
const MOST_ROWS = 80;
const MOST_LINKS = 10;
const MARKS = { passed: '✅', failed: '❌', skipped: '➖' };
/** Steps that are only worth a row when they go wrong. */
const ROUTINE = ['connect', 'stop kind'];

function oneLine(text: string): string {
  const line = inert(text).replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT)}…` : line;
}

/** Leaves the punctuation of a plain sentence, so that the file can be read as it is. */
const escaped = (text: string): string =>
  text.replace(
    /[^\p{L}\p{N} ,.;:'"()=/?…-]|:(?! )|(?<=www)\./giu,
    (sign) => `&#${sign.codePointAt(0) ?? 0};`,
  );

/** Any text as itself on one line: no markup, table cell, link or mention. */
function literal(text: string): string {
  const shown = oneLine(text);
  // GitHub finds mentions and references after it has decoded entities, but not inside code.
  if (/[`|]/.test(shown)) return `<code>${escaped(shown)}</code>`;
  return shown === '' ? '' : `\`${shown}\``;
}

/** Our own sentences, outside code. They come through a file all the same, so a mention or a link in them is broken up. */
const prose = (text: string): string =>
  escaped(oneLine(text.replace(/[@#]|:(?=\/\/)|www(?=\.)/gi, '$&\u200b')));

/** The verdict and its cause, the phases with their times, and what cleanup removed or left, as Markdown. */
export function summaryOf(commands: ReadCommand[]): string {
  if (commands.length === 0)
    return '### ❌ cluster-e2e left no report\n\nThe job ended before its first step of ours did.';
  const lines = [
    ...verdict(commands),
    ...keptClusters(commands),
    ...phases(commands),
    ...timelineOf(commands),
    ...commands.flatMap(({ data }) => (data ? sweep(data) : [])),
  ];
  let length = 0;
  const fitting = lines.filter((line) => (length += line.length + 1) <= LONGEST_SUMMARY);
  return [...fitting, ...(fitting.length < lines.length ? ['', 'The rest is in `report.json`.'] : [])].join(
    '\n',
  );
}

function verdict(commands: ReadCommand[]): string[] {
  const failed = commands.find(({ result }) => result === 'failed');
  if (failed) {
    const step = failed.steps.find(({ status }) => status === 'failed');
    const [diagnosis] = failed.diagnoses;
    return [
      '### ❌ cluster-e2e failed',
      ...(diagnosis ? ['', `**${prose(headlineOf(diagnosis))}**`] : []),
      '',
      literal(step ? `${titleOf(step)}: ${step.message}` : (failed.error ?? failed.command)),
      ...(diagnosis ? explanation(diagnosis) : []),
    ];
  }
  // A job that was killed writes no failure, so a report with nothing but its cleanup is no pass.
  if (commands.every(({ command }) => command === 'cleanup')) return ['### ➖ cluster-e2e: cleanup only'];
  return ['### ✅ cluster-e2e: every step below passed'];
}

function explanation(diagnosis: Diagnosis): string[] {
  const { chain, observations, keptUntil, rerun, destroy } = diagnosis;
  const links = chain
    .slice(0, MOST_LINKS)
    .map(
      ({ statement, object, evidence }, i) =>
        `${i + 1}. ${i > 0 ? 'Because: ' : ''}${prose(statement)}<br>${literal(`${object}: ${evidence}`)}`,
    );
  const seen = chain.length > 0 ? [] : observations.slice(0, MOST_LINKS).map((text) => `- ${literal(text)}`);
  const notes = present([
    chain.length > 0 && `**Next:** ${prose(chain.at(-1)?.nextStep ?? '')}`,
    keptUntil && `**Kept until** ${literal(keptUntil)}`,
    rerun && `**Run the phase again:** ${literal(rerun)}`,
    destroy && `**Destroy now:** ${literal(destroy)}`,
  ]);
  return ['', ...links, ...seen, ...notes.flatMap((note) => ['', note])];
}

function keptClusters(commands: ReadCommand[]): string[] {
  const latest = new Map(commands.flatMap(({ kept = [] }) => kept).map((one) => [one.cluster, one]));
  return [...latest.values()].flatMap((one) => [
    '',
    `${literal(one.cluster)} is kept until ${literal(one.until)}. From any machine:`,
    '',
    ...commandsOf(one).map((line) => `- ${literal(line)}`),
  ]);
}

function phases(commands: ReadCommand[]): string[] {
  const worthARow = commands
    .flatMap(({ steps }) => steps)
    .filter(({ name, status }) => status === 'failed' || !ROUTINE.includes(name));
  const rows = worthARow
    .slice(0, MOST_ROWS)
    .map(({ name, subject = '', status, message, skipped, durationMs }) => {
      const detail = present([message, ...skipped.slice(0, 5).map((text) => `skipped ${text}`)])
        .map(literal)
        .join('<br>');
      return `| ${MARKS[status]} | ${literal(name)} | ${literal(subject)} | ${formatDuration(durationMs)} | ${detail} |`;
    });
  if (worthARow.length > MOST_ROWS)
    rows.push('', `The other ${worthARow.length - MOST_ROWS} steps are in \`report.json\`.`);
  return rows.length === 0
    ? []
    : ['', '| | Step | Cluster | Time | Result |', '| --- | --- | --- | --- | --- |', ...rows];
}

function sweep(result: NonNullable<ReadCommand['data']>): string[] {
  const { selector, deleted, remaining, kept, problems, covered } = result;
  const kinds = [...indexBy(deleted, ({ kind }) => [kind])].map(([kind, items]) => count(items.length, kind));
  const left = [...remaining.map(({ id, why = '' }) => `${id} ${why}`), ...problems];
  const totals = present([
    `removed ${kinds.length > 0 ? literal(kinds.join(', ')) : 'nothing'}`,
    kept.length > 0 && `kept ${count(kept.length, 'resource')}`,
    left.length > 0 ? '**left or could not check:**' : 'left nothing.',
  ]);
  const more = left.length > MOST_LEFTOVERS ? [`- and ${left.length - MOST_LEFTOVERS} more`] : [];
  return [
    '',
    `Cleanup of ${literal(selector)} ${totals.join(', ')}`,
    ...left.slice(0, MOST_LEFTOVERS).map((text) => `- ${literal(text)}`),
    ...more,
    ...(covered?.gaps.length ? ['', `It did not cover ${literal(covered.gaps.join(', '))}.`] : []),
  ];
}
