// Has each of the product's clients make one call, and prints the HTTP status that it was answered with.
import { loadSource } from '../../scripts/load-source.js';

const [urls, authority] = [JSON.parse(process.argv[2]), process.argv[3]];
const source = await loadSource(
  'aws/client',
  'aws/account',
  'kube/client',
  'kube/kubeconfig',
  'github/client',
  'github/download',
);
const { signal } = new AbortController();

function kube(server) {
  const config = {
    clusters: [{ name: 'c', cluster: { server, 'certificate-authority': authority } }],
    users: [{ name: 'c', user: {} }],
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'c' } }],
    'current-context': 'c',
  };
  return source.Kube.connect(
    source.parseKubeconfig(JSON.stringify(config), () => {}),
    { signal, patienceMs: 0 },
  );
}

const calls = [
  () => source.confirmAccount(source.connectAws({ region: 'us-east-1', signal }, { endpoint: urls.aws })),
  () => kube(urls.kube).text({ path: '/api' }),
  () => kube(urls.websocket).converse({ path: '/api' }, { protocol: 'binary.k8s.io' }),
  () => source.connectGitHub({ apiUrl: urls.github }).request('/'),
  () => source.downloadText(urls.download, signal),
];
// One at a time: nss_wrapper, which resolves the names here and in the proxies, loses some when threads ask at once.
const statuses = [];
for (const call of calls) {
  const { status, message } = await call().catch((error) => error);
  statuses.push(status === 418 || /\b418\b/.test(message) ? 418 : message);
}
console.log(JSON.stringify(statuses));
process.exit(0);
