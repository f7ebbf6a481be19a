import { formatDuration } from '../base/duration.js';
import { count, indexBy, present } from '../base/lists.js';
import { titleOf } from './events.js';
import type { ReadCommand } from './read-reports.js';
import { inert } from './text.js';

/** A comment holds 65,536 characters, and a job summary more. */
const LONGEST_SUMMARY = 60_000;
const LONGEST_TEXT = 400;
const MOST_LEFTOVERS = 30;
const MARKS = { passed: '✅', failed: '❌', skipped: '➖' };
/** Steps that are only worth a row when they go wrong. */
const ROUTINE = ['connect', 'stop kind'];

/** Any text as itself on one line: no markup, table cell, link or mention. */
function literal(text: string): string {
  const line = inert(text).replace(/\s+/g, ' ').trim();
  const shown = line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT)}…` : line;
  // GitHub finds mentions and references after it has decoded entities, but not inside code.
  return shown === ''
    ? ''
    : `<code>${shown.replace(/[^\p{L}\p{N} ,-]/gu, (sign) => `&#${sign.codePointAt(0) ?? 0};`)}</code>`;
}

/** The verdict and its cause, the phases with their times, and what cleanup removed or left, as Markdown. */
export function summaryOf(commands: ReadCommand[]): string {
  if (commands.length === 0)
    return '### ❌ cluster-e2e left no report\n\nThe job ended before its first step of ours did.';
  const lines = [
    ...verdict(commands),
    ...commands.flatMap(({ data }) => (data ? sweep(data) : [])),
    ...phases(commands),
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
    return [
      '### ❌ cluster-e2e failed',
      '',
      literal(step ? `${titleOf(step)}: ${step.message}` : (failed.error ?? failed.command)),
    ];
  }
  // A job that was killed writes no failure, so a report with nothing but its cleanup is no pass.
  if (commands.every(({ command }) => command === 'cleanup'))
    return ['### ➖ cluster-e2e reported only its cleanup'];
  return ['### ✅ cluster-e2e: every step below passed'];
}

function phases(commands: ReadCommand[]): string[] {
  const rows = commands
    .flatMap(({ steps }) => steps)
    .filter(({ name, status }) => status === 'failed' || !ROUTINE.includes(name))
    .map(({ name, subject = '', status, message, skipped, durationMs }) => {
      const detail = present([message, ...skipped.slice(0, 5).map((text) => `skipped ${text}`)])
        .map(literal)
        .join('<br>');
      return `| ${MARKS[status]} | ${literal(name)} | ${literal(subject)} | ${formatDuration(durationMs)} | ${detail} |`;
    });
  return rows.length === 0
    ? []
    : ['', '| | Step | Cluster | Time | Result |', '| --- | --- | --- | --- | --- |', ...rows];
}

function sweep({ selector, deleted, remaining, kept, problems }: NonNullable<ReadCommand['data']>): string[] {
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
  ];
}
