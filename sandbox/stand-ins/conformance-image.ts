import { KUBERNETES_VERSION } from '../programs.js';

/** Name, then the message if it fails. Only the first three are in the default focus. */
const TESTS = `[sig-sandbox] stand-in has the rights of an administrator [Conformance]
[sig-sandbox] stand-in passes [Conformance]
[sig-sandbox] stand-in passes alone [Serial] [Conformance]
[sig-sandbox] stand-in execs [Feature:Fails]|websocket.Dial wss://10.96.0.1:443/exec: bad status
[sig-sandbox] stand-in attaches [Feature:Fails]|unable to upgrade connection: no accept content type is set
[sig-sandbox] stand-in waits for a pod [Feature:Fails]|pod web-1f3 in namespace pods-4411 never ran
[sig-sandbox] stand-in waits for another pod [Feature:Fails]|pod db-9c2 in namespace pods-7302 never ran`;

/**
 * Stands for upstream's image, which cannot be had without a registry. It tests nothing of Kubernetes,
 * but reads the same variables, prints as Ginkgo does, and leaves the same files.
 */
export const CONFORMANCE_IMAGE = {
  name: `registry.k8s.io/conformance:v${KUBERNETES_VERSION}`,
  env: ['E2E_FOCUS=\\[Conformance\\]', 'RESULTS_DIR=/tmp/results', `TESTS=${TESTS}`],
  script: String.raw`
cd "$RESULTS_DIR" || exit 1
isChosen() { echo "$1" | grep -qE "$E2E_FOCUS" && { [ -z "$E2E_SKIP" ] || ! echo "$1" | grep -qE "$E2E_SKIP"; }; }
isAdministrator() {
  token=$(cat /var/run/secrets/kubernetes.io/serviceaccount/token)
  wget -q -O /dev/null --header "Authorization: Bearer $token" "https://$KUBERNETES_SERVICE_HOST/api/v1/secrets"
}
record() { echo "<testcase name=\"$1\" classname=\"Kubernetes e2e suite\" status=\"$2\" time=\"5.5e-05\">$3</testcase>" >> cases; }
{
  echo "Running Suite: Kubernetes e2e suite $E2E_EXTRA_GINKGO_ARGS $E2E_EXTRA_ARGS"
  chosen=$(echo "$TESTS" | while IFS='|' read -r name _; do isChosen "$name" && echo; done | wc -l)
  echo "Will run $chosen of $(echo "$TESTS" | wc -l) specs"
  record '[SynchronizedBeforeSuite]' passed
  echo "$TESTS" | while IFS='|' read -r name failure; do
    isChosen "$name" || { printf S; record "[It] $name" skipped '<skipped message="skipped"></skipped>'; continue; }
    sleep 2
    case $name in *administrator*) isAdministrator || failure='secrets is forbidden' ;; esac
    [ -n "$failure" ] || { printf '•'; record "[It] $name" passed; continue; }
    printf '\n• [FAILED] [2.000 seconds]\n'
    record "[It] $name" failed "<failure message=\"\" type=\"failed\">[FAILED] $failure&#xA;In [It] at: e2e.go:1</failure>"
  done
  printf '\nGinkgo ran 1 suite\n'
} 2>&1 | tee e2e.log
failures=$(grep -c '<failure' cases)
{
  echo '<?xml version="1.0" encoding="UTF-8"?>'
  echo "<testsuites failures=\"$failures\"><testsuite name=\"Kubernetes e2e suite\" failures=\"$failures\">"
  cat cases
  echo '</testsuite></testsuites>'
} > junit_01.xml
rm cases
tar -czf e2e.tar.gz e2e.log junit_01.xml
printf %s "$PWD/e2e.tar.gz" > done
[ "$failures" = 0 ]`,
};
