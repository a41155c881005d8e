// Usage: cluster.mjs BROKER_JAR CHROMIUM FOLDER_FOR_DATA FOLDER_FOR_SCREENSHOTS
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { browse } from './browser.mjs';

const [jar, executablePath, data, folder] = process.argv.slice(2);
const NAMES = ['a', 'b', 'c'];
const secret = randomUUID();

const probes = NAMES.map(() => createServer().listen(0, '127.0.0.1'));
await Promise.all(probes.map(probe => once(probe, 'listening')));
const list = NAMES.map((name, i) => `${name}=127.0.0.1:${probes[i].address().port}`).join(',');
await Promise.all(probes.map(probe => once(probe.close(), 'close')));

const start = name => spawn('java', ['-XX:TieredStopAtLevel=1', '-Xmx256m', '-jar', jar], {
  stdio: ['ignore', 'pipe', 'ignore'],
  env: {
    ...process.env,
    LEVERET_NODE_NAME: name,
    LEVERET_CLUSTER_NODES: list,
    LEVERET_CLUSTER_SECRET: secret,
    LEVERET_DATA_DIR: `${data}/node-${name}`,
    LEVERET_AMQP_PORT: '0',
    LEVERET_MANAGEMENT_PORT: '0',
  },
});
const nodes = {};
const kill = name => nodes[name]?.kill('SIGKILL');
process.on('exit', () => NAMES.forEach(kill));
after(() => NAMES.forEach(kill));

async function consoleOf(node) {
  for await (const line of createInterface(node.stdout)) {
    if (line.startsWith('Its console is on ')) return line.split(' ').at(-1);
  }
  assert.fail('the node has ended');
}

// The first name founds the cluster, unless the others give up waiting for it.
await once((nodes.a = start('a')).stdout, 'data');
Object.assign(nodes, { b: start('b'), c: start('c') });
const url = await consoleOf(nodes.c);
const { page, faults, click, see, shoot, logIn, open } = await browse(url, executablePath, folder);
const row = name => page.getByRole('row').filter({ has: page.getByRole('cell', { name: new RegExp(`^${name}\\b`) }) });


test('a follower shows the nodes and the leader', async () => {
  await page.goto(url);
  await logIn();
  await see('Node a leads.');
  await open('Cluster');
  await row('a').getByText('leader').waitFor();
  await row('b').getByText('follower').waitFor();
  await row('c').getByText('follower').waitFor();
  await shoot('cluster');
});

test('the login outlasts the leader, which can then be removed', async () => {
  kill('a');
  await row('a').getByText('out of reach').waitFor();
  await page.getByRole('cell', { name: 'leader', exact: true }).waitFor();
  await shoot('cluster-failover');
  await click('Remove', row('a'));
  await row('a').getByText('no member').waitFor();
  await open('Exchanges');
  await see('amq.topic');
});

test('a node that is cut off says so, and still shows the nodes', async () => {
  kill('b');
  await see('This node reaches no leader');
  await click('Log out');
  await logIn();
  await open('Cluster');
  await row('b').getByText('out of reach').waitFor();
  await see('This node reaches no leader');
  await shoot('cluster-cut-off');
  assert.deepEqual(faults, []);
});
