import { stringify } from 'yaml';

export const yamlFile = (value, lineWidth = 100) =>
  `# Written by \`npm run generate\`.\n${stringify(value, { lineWidth, aliasDuplicateObjects: false })}`;

export const describeOption = (option) =>
  option.default === undefined ? option.description : `${option.description} Default: \`${option.default}\`.`;

/** Defaults stay out of action.yml, so that an absent input can still be read from its variable. */
function inputsOf({ options }) {
  const inputs = Object.entries(options).filter(([, option]) => !option.isTerminalOnly);
  return Object.fromEntries(
    inputs.map(([name, option]) => [
      name,
      {
        description: describeOption(option),
        ...(option.actionDefault && { default: option.actionDefault }),
      },
    ]),
  );
}

const outputsOf = ({ outputs }, more = () => ({})) =>
  Object.fromEntries(
    Object.entries(outputs).map(([name, description]) => [name, { description, ...more(name) }]),
  );

export const compositeAction = (command) =>
  yamlFile({
    name: `cluster-e2e ${command.name}`,
    description: command.summary,
    inputs: inputsOf(command),
    outputs: outputsOf(command, (name) => ({ value: `\${{ steps.${command.name}.outputs.${name} }}` })),
    runs: {
      using: 'composite',
      steps: [
        {
          id: command.name,
          // Without this, a cancel that arrives during the step would stop it.
          ...(command.runsAfterCancel && { if: 'always()' }),
          shell: 'bash',
          env: { CLUSTER_E2E_INPUTS: '${{ toJSON(inputs) }}' },
          run: `exec sh "$GITHUB_ACTION_PATH/../launch.sh" ${command.name}`,
        },
      ],
    },
  });

export const javascriptAction = (command) =>
  yamlFile({
    name: command.name,
    description: command.summary,
    branding: { icon: 'cloud', color: 'blue' },
    inputs: inputsOf(command),
    outputs: outputsOf(command),
    runs: { using: 'node24', main: 'dist/root-main.mjs', post: 'dist/root-post.mjs', 'post-if': 'always()' },
  });
