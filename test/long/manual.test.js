import { installFromConda } from '../../sandbox/programs.js';
import { never } from '../support/account.js';
import { testInNamespace } from '../support/namespace.js';
import { workflowTools } from '../support/toolkit.js';

testInNamespace('the README and the tutorial, as they are written', 'long/manual', async () => ({
  WORKFLOW_TOOLS: await workflowTools(),
  CLI_FOLDER: await installFromConda('the AWS CLI', ['awscli=2.36.47'], { signal: never, say: () => {} }),
}));
