// Policies, users, permissions, vhosts and definitions.
import { api, may, path, request, scoped } from './api.js';
import { badge, button, card, count, fill, form, h, input, liveTable, object, pairs, saveForm, select, title, vhostField } from './ui.js';

const required = { required: true };
const deleteColumn = (resource, describe) =>
  ['#', row => button('Delete', () => api('DELETE', resource(row)), `Delete ${describe(row)}?`)];

const policyCard = (heading, kind, editable) => card(heading,
  liveTable(scoped(kind), [
    ['Name', row => row.name], ['Vhost', row => row.vhost], ['Pattern', row => row.pattern], ['Applies to', row => row['apply-to']],
    ['Definition', row => pairs(row.definition)], ['#Priority', row => row.priority],
    editable && deleteColumn(row => path`${kind}/${row.vhost}/${row.name}`, row => `the policy ${row.name}`),
  ].filter(Boolean)),
  editable && saveForm([
    vhostField(), input('name', 'Name', required), input('pattern', 'Pattern', { ...required, placeholder: '^orders' }),
    select('apply-to', 'Applies to', ['queues', 'classic_queues', 'quorum_queues', 'streams', 'exchanges', 'all']),
    input('definition', 'Definition', { ...required, placeholder: '{"max-length": 1000}' }),
    input('priority', 'Priority', { type: 'number', value: 0, ...required }),
  ], policy => api('PUT', path`${kind}/${policy.vhost}/${policy.name}`, { ...policy, definition: object(policy.definition, 'The definition') })));

export const policies = () => [
  title('Policies', 'They change live queues, and hold for the messages in them'),
  policyCard('Policies', 'policies', may('policymaker')),
  policyCard('Operator policies', 'operator-policies', may()),
];

const users = () => card('Users',
  liveTable('users', [
    ['Name', row => row.name], ['Tags', row => row.tags.map(tag => badge(tag))],
    deleteColumn(row => path`users/${row.name}`, row => `the user ${row.name}`),
  ]),
  saveForm([
    input('name', 'Name', required),
    input('password', 'Password', { type: 'password', autocomplete: 'new-password', placeholder: 'unchanged' }),
    input('tags', 'Tags', { placeholder: 'unchanged, none, or such as monitoring' }),
  ], ({ name, password, tags }) => api('PUT', path`users/${name}`, { password: password || null, tags: tags === 'none' ? [] : tags || null })));

const permissions = () => card('Permissions',
  liveTable('permissions', [
    ['User', row => row.user], ['Vhost', row => row.vhost], ['Configure', row => row.configure], ['Write', row => row.write], ['Read', row => row.read],
    deleteColumn(row => path`permissions/${row.vhost}/${row.user}`, row => `the permissions of ${row.user} in ${row.vhost}`),
  ]),
  saveForm([
    input('user', 'User', required), input('vhost', 'Vhost', { ...required, value: '/' }),
    input('configure', 'Configure', { value: '.*' }), input('write', 'Write', { value: '.*' }), input('read', 'Read', { value: '.*' }),
  ], granted => api('PUT', path`permissions/${granted.vhost}/${granted.user}`, granted)));

const vhosts = () => card('Vhosts',
  liveTable('vhosts', [
    ['Name', row => row.name], ['Description', row => row.description], ['Default queue type', row => row.default_queue_type],
    ['#Messages', row => count(row.messages)],
    deleteColumn(row => path`vhosts/${row.name}`, row => `the vhost ${row.name} and all its messages`),
  ]),
  saveForm([
    input('name', 'Name', required), input('description', 'Description', { placeholder: 'unchanged' }),
    select('default_queue_type', 'Default queue type', [['', 'unchanged'], 'classic', 'quorum', 'stream']),
  ], ({ name, description, default_queue_type: type }) =>
    api('PUT', path`vhosts/${name}`, { description: description || null, default_queue_type: type || null })));

function definitions() {
  const leftOut = h('div');
  return card('Definitions',
    form('Import', [input('file', 'A file that Leveret or RabbitMQ exported', { type: 'file', ...required })], async ({ file }) => {
      const answer = await api('POST', 'definitions', file);
      fill(leftOut, answer?.not_supported.map(what => h('p.failure', `Not supported: ${what}`)));
      return 'Imported.';
    }),
    leftOut,
    button('Export', async () => {
      const href = URL.createObjectURL(new Blob([await request('GET', 'definitions')], { type: 'application/json' }));
      h('a', { href, download: 'leveret-definitions.json' }).click();
    }));
}

export const admin = () => [title('Admin'), users(), permissions(), vhosts(), definitions()];
