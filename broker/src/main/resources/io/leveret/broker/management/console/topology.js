// Queues and exchanges: the lists, and the page of each one.
import { api, exchangeName, get, path, scoped } from './api.js';
import { traffic } from './charts.js';
import { consumerColumns } from './clients.js';
import { browser, delayed, publisher } from './messages.js';
import {
  badge, button, card, count, exchangeLink, fill, fold, form, h, input, listing, live, liveTable, object, pairs,
  queueLink, rate, redrawn, select, size, table, tiles, title, vhostField,
} from './ui.js';

const EXCHANGE_TYPES = ['direct', 'topic', 'fanout', 'headers', 'x-consistent-hash', 'x-delayed-message'];

const features = thing => [
  badge(thing.type), !thing.durable && badge('transient', 'warn'), thing.exclusive && badge('exclusive'),
  thing.auto_delete && badge('auto-delete'), thing.policy && badge(`policy ${thing.policy}`),
];
const argumentsField = () => input('more', 'Arguments', { placeholder: '{"name": "value"}' });
const remove = (resource, name, list) =>
  button('Delete', () => api('DELETE', resource).then(() => void (location.hash = list)), `Delete ${name} for good?`);

export const queueColumns = [
  ['Name', row => queueLink(row.vhost, row.name), 'name'],
  ['Vhost', row => row.vhost],
  ['Type', features],
  ['#Ready', row => count(row.messages_ready), 'messages_ready'],
  ['#Unacked', row => count(row.messages_unacknowledged), 'messages_unacknowledged'],
  ['#Consumers', row => (row.consumers || !row.messages ? count(row.consumers) : badge('none', 'warn')), 'consumers'],
  ['#In', row => rate(row, 'publish'), 'message_stats.publish_details.rate'],
  ['#Out', row => rate(row, 'deliver_get'), 'message_stats.deliver_get_details.rate'],
];

export const queues = () => [
  title('Queues'),
  listing(scoped('queues'), queueColumns, 'There are no queues yet.'),
  fold('Add a queue', form('Add', [
    vhostField(), input('name', 'Name', { required: true }),
    select('type', 'Type', [['', "the vhost's default"], 'classic', 'quorum', 'stream']), argumentsField(),
  ], ({ vhost, name, type, more }) => api('PUT', path`queues/${vhost}/${name}`, { type: type || null, arguments: object(more, 'Arguments') }))),
];

export function queue(vhost, name) {
  const resource = path`queues/${vhost}/${name}`;
  const [figures, about, consumers] = [h('div.tiles'), h('p'), h('div')];
  const charts = traffic();
  const waiting = delayed(resource);
  const showConsumers = redrawn(consumers, rows => table(consumerColumns, rows, 'Nobody consumes from it.'));
  live(async () => {
    const now = await get(resource);
    const stats = now.message_stats ?? {};
    fill(figures, tiles({
      Ready: count(now.messages_ready),
      Unacked: count(now.messages_unacknowledged),
      Size: size(now.message_bytes_ready),
      Enqueued: count(stats.publish),
      Acked: count(stats.ack),
      Redelivered: count(stats.redeliver),
    }));
    fill(about, features(now), h('small', pairs({ ...now.arguments, 'x-queue-type': undefined, ...now.effective_policy_definition })));
    charts.add(now);
    showConsumers(now.consumer_details);
    await waiting.show(now.messages_delayed);
  });
  return [
    title(name, `queue in ${vhost}`), about, figures, browser(resource), waiting.element, charts.element,
    card('Consumers', consumers),
    card('Bindings', bindings(`${resource}/bindings`), form('Bind', [
      input('source', 'From exchange', { required: true }), input('key', 'Routing key'), argumentsField(),
    ], ({ source, key, more }) => bind(vhost, source, 'q', name, key, more))),
    publisher(vhost, '', name),
    h('div.bar',
      button('Purge', () => api('DELETE', `${resource}/contents`), `Drop every ready message in ${name}?`),
      remove(resource, `${name} and its messages`, 'queues')),
  ];
}

export const exchanges = () => [
  title('Exchanges'),
  listing(scoped('exchanges'), [
    ['Name', row => exchangeLink(row.vhost, row.name), 'name'],
    ['Vhost', row => row.vhost],
    ['Type', features],
    ['#In', row => rate(row, 'publish_in'), 'message_stats.publish_in_details.rate'],
    ['#Routed', row => count(row.message_stats?.publish_out), 'message_stats.publish_out'],
    ['#Unroutable', row => count(row.message_stats?.unroutable), 'message_stats.unroutable'],
    ['#Delayed', row => count(row.messages_delayed), 'messages_delayed'],
  ]),
  fold('Add an exchange', form('Add', [
    vhostField(), input('name', 'Name', { required: true }), select('type', 'Type', EXCHANGE_TYPES), argumentsField(),
  ], ({ vhost, name, type, more }) => api('PUT', path`exchanges/${vhost}/${name}`, { type, arguments: object(more, 'Arguments') }))),
];

export function exchange(vhost, name) {
  const resource = path`exchanges/${vhost}/${name}`;
  const [figures, about] = [h('div.tiles'), h('p')];
  const waiting = delayed(resource);
  live(async () => {
    const now = await get(resource);
    const stats = now.message_stats ?? {};
    fill(figures, tiles({
      In: rate(now, 'publish_in'), Published: count(stats.publish_in), Routed: count(stats.publish_out), Unroutable: count(stats.unroutable),
    }));
    fill(about, features(now), h('small', pairs(now.arguments)));
    await waiting.show(now.messages_delayed);
  });
  return [
    title(name, `exchange in ${vhost}`), about, figures, waiting.element,
    card('Bindings', bindings(`${resource}/bindings/source`), form('Bind', [
      select('kind', 'To', ['queue', 'exchange']), input('to', 'Name', { required: true }), input('key', 'Routing key'), argumentsField(),
    ], ({ kind, to, key, more }) => bind(vhost, name, kind[0], to, key, more))),
    publisher(vhost, name),
    h('div.bar', h('a', { href: path`#tracer/${vhost}/${name}` }, 'Trace a route from here'), remove(resource, name, 'exchanges')),
  ];
}

const bind = (vhost, source, kind, destination, key, more) =>
  api('POST', path`bindings/${vhost}/e/${source}/${kind}/${destination}`, { routing_key: key, arguments: object(more, 'Arguments') });

const bindings = resource => liveTable(`${resource}?page=1&page_size=200`, [
  ['From', row => exchangeLink(row.vhost, row.source)],
  ['Routing key', row => row.routing_key],
  ['Arguments', row => pairs(row.arguments)],
  ['To', row => (row.destination_type === 'queue' ? queueLink : exchangeLink)(row.vhost, row.destination)],
  ['#', row => row.source !== '' && button('Unbind', () => api('DELETE',
    path`bindings/${row.vhost}/e/${exchangeName(row.source)}/${row.destination_type[0]}/${row.destination}/${row.properties_key}`),
  `Unbind ${row.destination} from ${row.source}?`)],
], 'Nothing is bound.');
