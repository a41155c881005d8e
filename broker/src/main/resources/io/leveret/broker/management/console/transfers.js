// What carries messages to and from other brokers.
import { api, may, path, scoped } from './api.js';
import { button, count, fold, h, input, listing, nodeColumn, noted, object, saveForm, select, state, time, title, vhostField } from './ui.js';

function end(row, side) {
  const [uri, queue, exchange, key] = ['uri', 'queue', 'exchange', 'exchange_key'].map(name => row[`${side}_${name}`]);
  return noted(queue ?? `exchange ${exchange ?? 'as published'}${key ? `, key ${key}` : ''}`, uri);
}

const shovelButtons = ({ vhost, name }) => [
  button('Restart', () => api('DELETE', path`shovels/vhost/${vhost}/${name}/restart`)),
  may('policymaker') && button('Delete', () => api('DELETE', path`parameters/shovel/${vhost}/${name}`), `Delete the shovel ${name}?`),
];

const endFields = (side, label) => h('div.bar.whole',
  input(`${side}-uri`, `${label} URI`, { placeholder: 'this vhost, or amqp://user:password@host', autocomplete: 'off' }),
  select(`${side}-kind`, `${label} kind`, ['queue', 'exchange']),
  input(`${side}-name`, `${label} name`, { required: true }));

function saveShovel({ vhost, name, more, ...fields }) {
  const ends = ['src', 'dest'].flatMap(side =>
    [[`${side}-uri`, fields[`${side}-uri`] || path`amqp:///${vhost}`], [`${side}-${fields[`${side}-kind`]}`, fields[`${side}-name`]]]);
  return api('PUT', path`parameters/shovel/${vhost}/${name}`, { value: { ...Object.fromEntries(ends), ...object(more, 'More keys') } });
}

export const shovels = () => [
  title('Shovels', 'To and from RabbitMQ or another Leveret'),
  listing(scoped('shovels'), [
    ['Name', row => noted(row.name, row.vhost), 'name'],
    ['From', row => end(row, 'src')],
    ['To', row => end(row, 'dest')],
    ['State', row => state({ state: row.blocked_status === 'blocked' ? 'blocked' : row.state, state_reason: row.reason }), 'state'],
    ['#Forwarded', row => count(row.forwarded), 'forwarded'],
    ['#', shovelButtons],
  ], 'No shovel is defined.'),
  may('policymaker') && fold('Add or replace a shovel', saveForm([
    vhostField(), input('name', 'Shovel name', { required: true }),
    endFields('src', 'Source'), endFields('dest', 'Destination'),
    input('more', 'More keys', { placeholder: '{"src-exchange-key": "#"}' }),
  ], saveShovel)),
];

export const bridges = () => [
  title('Bridges', 'To and from other JMS providers'),
  listing(scoped('bridges'), [
    ['Name', row => noted(row.name, row.vhost), 'name'],
    ...nodeColumn(),
    ['From', row => noted(row.from)],
    ['To', row => noted(row.to)],
    ['Delivery', row => ({ true: 'once only', false: 'at least once' })[row.xa]],
    ['State', state, 'state'],
    ['Since', row => time(row.state_since)],
    ['#Forwarded', row => count(row.forwarded), 'forwarded'],
  ], 'No bridge is set up. The setting bridges.file names a file of them.'),
];
