// What `kind`, `clusterctl` and `helm` are inside the sandbox: it hands its command line to the sandbox's own process.
import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { socketIn, type Invocation, type ToolOutput } from './stand-ins/tool.js';

const [folder = '', tool = '', ...args] = process.argv.slice(2);
const invocation: Invocation = { tool, args, env: process.env, cwd: process.cwd() };
const response = await new Promise<IncomingMessage>((resolve, reject) => {
  request({ socketPath: socketIn(folder), method: 'POST', agent: false }, resolve)
    .on('error', reject)
    .end(JSON.stringify(invocation));
});
const { stdout = '', stderr = '', exitCode = 0 } = (await json(response)) as ToolOutput;
process.stderr.write(stderr);
process.stdout.write(stdout);
process.exitCode = exitCode;
