#!/bin/sh
# For `setup`: installs k0rdent, and gives it this job's AWS credentials as the Credential `aws`, and
# as the one that its own templates name, `aws-cluster-identity-cred`.
set -eu

helm upgrade --install kcm "${KCM_CHART:-oci://ghcr.io/k0rdent/kcm/charts/kcm}" --version "${KCM_VERSION:-1.11.4}" \
  --namespace kcm-system --create-namespace --wait

# k0rdent installs the AWS provider by itself, some minutes later.
until kubectl get awsclusterstaticidentities > /dev/null 2>&1; do sleep 5; done

# Until then, the provider's webhooks refuse an identity, and k0rdent's a ClusterDeployment.
if kubectl get crd managements.k0rdent.mirantis.com > /dev/null 2>&1; then
  kubectl wait management/kcm --for condition=Ready --timeout 20m
fi

apply_credentials() {
  kubectl apply --server-side -f - << END
apiVersion: v1
kind: Secret
metadata: { name: aws, namespace: kcm-system }
stringData:
  AccessKeyID: '$AWS_ACCESS_KEY_ID'
  SecretAccessKey: '$AWS_SECRET_ACCESS_KEY'
  SessionToken: '${AWS_SESSION_TOKEN:-}'
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: AWSClusterStaticIdentity
metadata: { name: aws }
spec: { secretRef: aws, allowedNamespaces: {} }
---
apiVersion: k0rdent.mirantis.com/v1beta1
kind: Credential
metadata: { name: aws-cluster-identity-cred, namespace: kcm-system }
spec:
  identityRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterStaticIdentity, name: aws }
---
apiVersion: k0rdent.mirantis.com/v1beta1
kind: Credential
metadata: { name: aws, namespace: kcm-system }
spec:
  identityRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterStaticIdentity, name: aws }
END
}

# A webhook can still refuse calls for a moment after its pod is ready.
tries=0
until apply_credentials; do
  tries=$((tries + 1))
  [ "$tries" -lt 24 ] || exit 1
  sleep 5
done
