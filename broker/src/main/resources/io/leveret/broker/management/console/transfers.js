// What carries messages to and from other brokers.
import { scoped } from './api.js';
import { count, listing, state, time, title } from './ui.js';

export const bridges = () => [
  title('Bridges', 'To and from other JMS providers'),
  listing(scoped('bridges'), [
    ['Name', row => row.name, 'name'],
    ['From', row => row.from],
    ['To', row => row.to],
    ['Delivery', row => ({ true: 'once only', false: 'at least once' })[row.xa]],
    ['State', state, 'state'],
    ['Since', row => time(row.state_since)],
    ['#Forwarded', row => count(row.forwarded), 'forwarded'],
  ], 'No bridge is set up. The setting bridges.file names a file of them.'),
];
