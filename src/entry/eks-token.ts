// The credential plugin that an EKS cluster's kubeconfig runs. Its arguments are the cluster and the region.
import { eksToken } from '../aws/eks-token.js';
import { messageOf } from '../base/errors.js';
import { EXEC_API_VERSION } from '../kube/objects.js';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
const [cluster, region] = process.argv.slice(2);
try {
  if (!cluster || !region) throw new Error('its arguments are the name of the cluster and the region');
  const { token, expires } = await eksToken(cluster, region);
  const status = { token, expirationTimestamp: expires.toISOString() };
  console.log(JSON.stringify({ apiVersion: EXEC_API_VERSION, kind: 'ExecCredential', status }));
} catch (error) {
  console.error(`cluster-e2e could not sign a token for EKS: ${messageOf(error)}`);
  process.exitCode = 1;
}
