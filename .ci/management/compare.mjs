// Usage: compare.mjs RABBITMQ_URL LEVERET_URL
// Each request must get the same status from both. Each field of RabbitMQ's answer must be in
// Leveret's with the same type, unless it is listed here.
import { setTimeout as sleep } from 'node:timers/promises';

const NOT_KEPT = new Set(`
  garbage_collection reductions memory idle_since storage_version head_message_timestamp consumer_capacity
  consumer_utilisation deliveries incoming outgoing internal_owner user_who_performed_action exclusive_consumer_tag
  single_active_consumer_tag messages_ram messages_ready_ram messages_unacknowledged_ram messages_paged_out
  messages_persistent message_bytes message_bytes_ram message_bytes_paged_out message_bytes_persistent
  message_bytes_unacknowledged disk_reads disk_writes get_empty churn_rates sample_retention_policies cluster_tags
  node_tags crypto_lib_version is_op_policy_updating_enabled enable_queue_totals socket_opts password_hash
  original_cluster_name explanation`.trim().split(/\s+/));

const all = { configure: '.*', write: '.*', read: '.*' };
const policy = { pattern: '^q', definition: { 'max-length': 9 }, 'apply-to': 'queues', priority: 1 };
const message = key => ({ properties: { headers: { a: 1 }, delivery_mode: 2 }, routing_key: key, payload: 'hi', payload_encoding: 'string' });
const twice = step => [step, step];
const gets = (paths, login) => paths.trim().split(/\s+/).map(path => [`GET ${path}`, undefined, login]);
const STATISTICS = 'wait for RabbitMQ to gather its statistics';

const STEPS = [
  ...twice(['PUT vhosts/v', { description: 'd', tags: 'a,b' }]),
  ...twice(['PUT users/u', { password: 'pw', tags: 'management' }]),
  ['PUT users/none', { password: 'pw', tags: '' }],
  ['PUT users/passwordless', { tags: '' }],
  ...twice(['PUT permissions/v/u', { ...all, configure: '^u' }]),
  ['PUT permissions/v/nobody', all],
  ['PUT permissions/nowhere/u', all],
  ['PUT permissions/v/none', { ...all, read: '(' }],
  ['PUT topic-permissions/v/u', { exchange: 'x', write: '.*', read: '.*' }],
  ...twice(['PUT exchanges/v/x', { type: 'topic', durable: true }]),
  ['PUT exchanges/v/x', { type: 'fanout', durable: true }],
  ['PUT exchanges/v/y', { type: 'carrot' }],
  ['PUT exchanges/v/amq.mine', { type: 'direct' }],
  ...twice(['PUT queues/v/q', { durable: true, arguments: { 'x-message-ttl': 600000 } }]),
  ['PUT queues/v/q', { durable: true }],
  ['PUT queues/v/r', { durable: 'perhaps' }],
  ['PUT queues/nowhere/q', {}],
  ['PUT queues/v/other', { durable: true }, 'u:pw'],
  ['POST bindings/v/e/x/q/q', { routing_key: 'a.#' }],
  ['POST bindings/v/e/x/e/amq.fanout', { routing_key: 'b', arguments: { k: 1 } }],
  ['POST bindings/v/e/x/q/missing', {}],
  ...twice(['PUT policies/v/p', policy]),
  ['PUT policies/v/ha', { ...policy, definition: { 'ha-mode': 'all' } }],
  ['PUT policies/v/bad', { ...policy, definition: { 'max-length': 'ten' } }],
  ['PUT policies/v/mine', policy, 'u:pw'],
  ['PUT operator-policies/v/o', policy],
  ['PUT vhost-limits/v/max-queues', { value: 9 }],
  ['PUT vhost-limits/v/max-carrots', { value: 9 }],
  ...twice(['POST exchanges/v/x/publish', message('a.b')]),
  ['POST exchanges/v/x/publish', message('z')],
  ['POST exchanges/v/x/publish', {}],
  ['POST exchanges/v/missing/publish', message('z')],
  ['POST queues/v/q/get', { count: 1, ackmode: 'ack_requeue_false', encoding: 'auto' }],
  ['POST queues/v/q/get', { count: 1 }],
  ['POST queues/v/missing/get', { count: 1, ackmode: 'ack_requeue_true', encoding: 'auto' }],
  [STATISTICS],
  ...gets(`overview cluster-name whoami vhosts/v vhosts/nowhere vhosts/v/permissions vhosts/v/topic-permissions
    users users/u users/nobody users/u/permissions permissions permissions/v/u permissions/%2F/u topic-permissions/v/u
    exchanges/v exchanges/v/x exchanges/v/missing exchanges/v/x/bindings/source exchanges/v/amq.fanout/bindings/destination
    queues queues/v queues/v/q queues/v/missing queues/nowhere queues/v/q/bindings queues?page=1&page_size=1 queues?page=9
    queues?page=1&name=%5Eq&use_regex=true queues?columns=name,messages bindings/v bindings/v/e/x/q/q bindings/v/e/x/q/q/a.%2523
    policies policies/v/p policies/v/missing operator-policies/v vhost-limits vhost-limits/v definitions
    connections/missing channels/missing consumers nodes/missing nodes?columns=name,running,mem_used,mem_limit,disk_free,uptime
    health/checks/alarms health/checks/local-alarms health/checks/virtual-hosts health/checks/port-listener/1
    health/checks/node-is-quorum-critical aliveness-test/v missing`),
  ...gets('whoami users nodes queues/%2F queues/v/q definitions vhosts/v policies', 'u:pw'),
  ...gets('whoami', 'u:wrong'),
  ...gets('whoami', 'none:pw'),
  ['POST definitions', { queues: [{ vhost: 'v', name: 'imported', durable: true, auto_delete: false, arguments: {} }] }],
  ['POST overview', {}],
  ['DELETE queues/v/q?if-empty=true'],
  ['DELETE queues/v/q/contents'],
  ...['bindings/v/e/x/q/q/a.%2523', 'queues/v/q', 'exchanges/v/x', 'policies/v/p', 'operator-policies/v/o', 'permissions/v/u', 'users/u', 'vhosts/v']
    .flatMap(path => twice([`DELETE ${path}`])),
];

async function send(url, [route, body, login = 'guest:guest']) {
  const [method, path] = route.split(' ');
  const headers = { authorization: `Basic ${btoa(login)}`, 'content-type': 'application/json' };
  const response = await fetch(`${url}/api/${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  return { status: response.status, body: text ? JSON.parse(text) : undefined };
}

const typeOf = value => (Array.isArray(value) ? 'list' : value === null ? 'null' : typeof value);

function differences(theirs, ours, at) {
  if (theirs == null) return [];
  // RabbitMQ writes some reasons as lists of character codes.
  if (at === 'body.reason' && Array.isArray(theirs)) return differences('', ours, at);
  if (typeOf(theirs) !== typeOf(ours)) return [`${at} is ${typeOf(ours)}, and not ${typeOf(theirs)}`];
  if (Array.isArray(theirs)) {
    // Leveret has no web contexts or global parameters to list.
    if (!theirs.length || /contexts|global_parameters/.test(at)) return [];
    const same = ours.find?.(item => item?.name && item.name === theirs[0].name);
    return differences(theirs[0], same ?? ours[0], `${at}[]`);
  }
  return typeof theirs !== 'object' || at.endsWith('cluster_state') ? [] : Object.keys(theirs)
    .filter(name => !NOT_KEPT.has(name.replace(/_details$/, '')))
    .flatMap(name => differences(theirs[name], ours[name], `${at}.${name}`));
}

const [rabbit, leveret] = process.argv.slice(2);
for (let tries = 0; tries < 60 && !(await fetch(rabbit).catch(() => null)); tries++) await sleep(500);
let passed = 0;
let failed = 0;
for (const step of STEPS) {
  if (step[0] === STATISTICS) {
    await sleep(12_000);
    continue;
  }
  const [theirs, ours] = [await send(rabbit, step), await send(leveret, step)];
  const found = theirs.status === ours.status
    ? differences(theirs.body, ours.body, 'body')
    : [`${ours.status} ${JSON.stringify(ours.body)}, and not ${theirs.status} ${JSON.stringify(theirs.body)}`];
  found.forEach(difference => console.log(`${step[0]}: ${difference.slice(0, 400)}`));
  found.length ? failed++ : passed++;
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed ? 1 : 0;
