import { killEksTemplateJob } from '../test/support/eks-template-job.js';
import { openSandbox } from '../test/support/sandbox.js';
