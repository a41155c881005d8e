// Those who use the broker: connections, MDBs and transaction managers.
import { api, may, path, scoped, session } from './api.js';
import { badge, button, card, count, h, listing, liveTable, nodeColumn, plain, queueLink, rate, state, time, title } from './ui.js';

function consumerState(row) {
  if (!row.active) return [badge('waiting'), h('small', 'Another is the single active consumer')];
  const full = row.prefetch_count > 0 && row.messages_unacknowledged >= row.prefetch_count;
  return full ? [badge('prefetch full', 'warn'), h('small', 'It gets more once it acks')] : badge('active', 'good');
}

export const consumerColumns = [
  ['Channel', row => row.channel_details.name],
  ['Tag', row => row.consumer_tag],
  ['State', consumerState],
  ['#Unacked', row => count(row.messages_unacknowledged)],
  ['#Prefetch', row => row.prefetch_count || 'no limit'],
];

export const connections = () => [
  title('Connections'),
  listing(session.vhost ? path`vhosts/${session.vhost}/connections` : 'connections', [
    ['Name', row => [row.name, ' ', row.ssl && badge('TLS'), h('small', plain(row.user_provided_name ?? row.client_properties.product))], 'name'],
    ...nodeColumn(),
    ['User', row => row.user || h('small', 'the server'), 'user'],
    ['Vhost', row => row.vhost],
    ['State', state, 'state_reason'],
    ['#Channels', row => count(row.channels), 'channels'],
    ['#Publishes', row => rate(row, 'publish'), 'message_stats.publish_details.rate'],
    ['#Deliveries', row => rate(row, 'deliver_get'), 'message_stats.deliver_get_details.rate'],
    ['#', row => button('Close', () => api('DELETE', path`connections/${row.name}`), `Close ${row.name}?`)],
  ], 'Nobody is connected.', 'state_reason'),
  card('Consumers that hold the most', liveTable(`${scoped('consumers')}?page=1&page_size=20&sort=messages_unacknowledged&sort_reverse=true`,
    [['Queue', row => queueLink(row.queue.vhost, row.queue.name)], ...consumerColumns])),
];

function pauseButton(row) {
  const [label, verb] = row.state === 'paused' ? ['Resume', 'resume'] : ['Pause', 'pause'];
  return button(label, () => api('POST', path`mdbs/${row.vhost}/${row.name}/${verb}?node=${row.node}`));
}

export const mdbs = () => [
  title('MDBs', 'A pause lasts until the bean is resumed or deployed again'),
  listing(scoped('mdbs'), [
    ['Bean', row => row.name, 'name'],
    ...nodeColumn(),
    ['Queue', row => queueLink(row.vhost, row.queue)],
    ['State', state],
    ['#Ready', row => count(row.messages_ready), 'messages_ready'],
    ['#Busy sessions', row => `${row.busy_sessions} of ${row.max_sessions}`],
    ['#', row => may() && pauseButton(row)],
  ], 'No MDB is deployed.'),
];

const resolveButton = (label, verb, row) => button(label, () => api('POST', path`transactions/${row.name}/${verb}`),
  `${label} ${row.name}? Its other resources must get the same outcome.`);

export const transactions = () => [
  title('Transactions in doubt'),
  h('p.soft', 'These XA branches are prepared. Their transaction manager normally resolves them by itself: step in only if its log is lost.'),
  listing('transactions', [
    ['Branch', row => row.name, 'name'],
    ['Vhost', row => row.vhost],
    ['Waiting since', row => time(row.prepared_at), 'prepared_at'],
    ['#Sends', row => count(row.sends)],
    ['#Receives', row => count(row.receives)],
    ['#', row => may() && [resolveButton('Commit', 'commit', row), resolveButton('Roll back', 'rollback', row)]],
  ], 'No branch is in doubt.'),
];
