// The nodes, as the one that serves this page sees them. It needs no leader.
import { api, get, may, path, session } from './api.js';
import { badge, button, card, count, h, live, noted, redrawn, size, table, title } from './ui.js';

const ROLE_NOTES = { joining: 'It votes once it has the data', outside: 'In the settings, but no member' };

const standing = row => noted(
  row.running ? badge(...(row.trouble ? ['in trouble', 'bad'] : ['running', 'good'])) : badge('out of reach', 'bad'),
  row.trouble);

const removeButton = ({ name }) => button('Remove', () => api('DELETE', path`nodes/${name}`),
  `Remove node ${name} for good? It can come back only with an empty data folder.`);

const columns = [
  ['Node', row => noted([row.name, ' ', row.name === session.user.node && badge('this one')], row.cluster_address)],
  ['Role', row => noted(row.role === 'leader' ? h('b', row.role) : row.role, ROLE_NOTES[row.role])],
  ['State', standing],
  ['#Lag', row => row.role !== 'outside' && count(row.lag)],
  ['#Memory', row => row.mem_limit && [row.mem_alarm && badge('alarm', 'bad'), `${size(row.mem_used)} of ${size(row.mem_limit)}`]],
  ['#Free disk', row => row.mem_limit && [row.disk_free_alarm && badge('alarm', 'bad'), size(row.disk_free)]],
  ['#', row => may() && ['follower', 'joining'].includes(row.role) && removeButton(row)],
];

export function cluster() {
  const nodes = h('div');
  const show = redrawn(nodes, rows => table(columns, rows));
  live(async () => {
    const rows = await get('nodes?columns=name,cluster_address,role,running,trouble,lag,mem_used,mem_limit,mem_alarm,disk_free,disk_free_alarm');
    show(rows);
    if (!rows.some(row => row.role === 'leader')) throw new Error('This node reaches no leader. A cluster needs a majority of its nodes.');
  });
  return [
    title('Cluster', `As node ${session.user.node} sees it`),
    card(null, nodes),
    h('p.soft', "The leader runs every queue. Lag is the number of committed log entries that a node's copy of the data still lacks."),
  ];
}
