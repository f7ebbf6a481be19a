export const code = (text) => `\`${text}\``;
export const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function section({ name, summary, options, outputs }) {
  const defaultOf = ({ default: value, fallbacks = [] }) =>
    [...fallbacks.map((variable) => `$${variable}`), ...(value ? [value] : [])].map(code).join(', ');
  const rows = Object.entries(options).map(([option, spec]) => [
    code(option),
    defaultOf(spec),
    spec.description + (spec.isTerminalOnly ? ' Not an action input.' : ''),
  ]);
  const outputRows = Object.entries(outputs).map(([output, description]) => [code(output), description]);
  return [
    `## ${name === 'cluster-e2e' ? 'The root action' : name}`,
    summary,
    table(['Option', 'Default', 'Meaning'], rows),
    ...(outputRows.length > 0 ? [table(['Output', 'Meaning'], outputRows)] : []),
  ].join('\n\n');
}

export const optionsPage = (commands, variableFor) => `<!-- Written by \`npm run generate\`. -->

# Options

The action input \`run-id\` is the flag \`--run-id\` and the variable \`${variableFor('run-id')}\`, and so on for each option. An input or a flag beats the variable, and an empty one counts as absent. Lists split on newlines or commas. Durations read \`90s\`, \`10m\`, \`1h30m\` or \`2d\`.

The command prints results on standard output (\`--json\` for one JSON document) and progress on standard error.

| Exit code | Meaning |
| --- | --- |
| 0 | Done. |
| 1 | A phase failed, something is left or unknown, or the command was cancelled. |
| 2 | Bad input. |

${commands.map(section).join('\n\n')}
`;
