import { testInNamespace } from '../support/namespace.js';
import { workflowTools } from '../support/toolkit.js';

for (const scenarios of ['runs', 'cancels']) {
  testInNamespace(`the workflows under act: ${scenarios}`, `workflows/${scenarios}`, async () => ({
    WORKFLOW_TOOLS: await workflowTools(),
  }));
}
