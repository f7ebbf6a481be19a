/** From conda-forge, for the workflows' tests and linters. */
export const WORKFLOW_TOOLS = ['act=0.2.87', 'actionlint=1.7.12', 'zizmor=1.23.1', 'nodejs=24'];
