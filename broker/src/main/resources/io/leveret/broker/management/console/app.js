// The login, the frame around the pages, and the choice of page by the address's fragment.
import { api, forget, get, logIn, may, session } from './api.js';
import { button, fill, form, h, input, keepRefreshing, leavePage, live, refresh } from './ui.js';
import { overview } from './overview.js';
import { exchange, exchanges, queue, queues } from './topology.js';
import { connections, mdbs, transactions } from './clients.js';
import { bridges, shovels } from './transfers.js';
import { cluster } from './cluster.js';
import { tracer } from './tracer.js';
import { admin, policies } from './admin.js';

const PAGES = { overview, queues, queue, exchanges, exchange, tracer, connections, mdbs, transactions, shovels, bridges, cluster, policies, admin };
const MENU = [
  ['overview', 'Overview'], ['queues', 'Queues'], ['exchanges', 'Exchanges'], ['tracer', 'Route tracer'],
  ['connections', 'Connections'], ['mdbs', 'MDBs'], ['transactions', 'Transactions', 'monitoring'],
  ['shovels', 'Shovels', 'monitoring'], ['bridges', 'Bridges', 'monitoring'], ['cluster', 'Cluster', 'monitoring'],
  ['policies', 'Policies'], ['admin', 'Admin', 'administrator'],
];

const exists = page => Object.hasOwn(PAGES, page) && (page !== 'cluster' || session.user.node);

const brand = () => h('div.brand', h('img', { src: 'console/icon.svg', width: 28, alt: '' }), 'Leveret');

function showLogin() {
  fill(document.body, h('div.card.login', brand(), form('Log in', [
    input('user', 'User', { required: true, autofocus: true, autocomplete: 'username' }),
    input('password', 'Password', { type: 'password', required: true, autocomplete: 'current-password' }),
  ], ({ user, password }) => logIn(user, password).then(start))));
}

function menu(current) {
  const onchange = event => {
    sessionStorage.setItem('vhost', (session.vhost = event.target.value));
    showPage();
  };
  return h('nav', brand(),
    h('label', 'Vhost', h('select', { onchange }, ['', ...session.vhosts].map(name =>
      h('option', { value: name, selected: name === session.vhost }, name || 'All')))),
    MENU.filter(([page, , tag]) => exists(page) && (!tag || may(tag))).map(([page, label]) =>
      h('a', { href: `#${page}`, 'aria-current': page.startsWith(current) && 'page' }, label)),
    h('footer', session.user.name, button('Log out', () => api('DELETE', 'login').finally(forget))));
}

async function showPage() {
  session.vhosts = await get('vhosts?columns=name').then(all => all.map(vhost => vhost.name), () => session.vhosts);
  if (!session.vhosts.includes(session.vhost)) session.vhost = '';
  const [asked, ...names] = location.hash.slice(1).split('/').map(decodeURIComponent);
  const page = exists(asked) ? asked : 'overview';
  const alarm = h('p.banner', { role: 'alert', hidden: true });
  leavePage();
  live(async () => {
    const reason = await get('health/checks/alarms').then(() => null, failure => failure.status === 503 && !failure.code && failure.message);
    Object.assign(alarm, { hidden: !reason, textContent: `The broker is ${reason}. Publishers wait until that is over.` });
  });
  fill(document.body, menu(page), h('main', h('p.banner', { id: 'trouble', role: 'alert', hidden: true }), alarm, PAGES[page](...names)));
  await refresh();
}

async function start() {
  session.user = await get('whoami');
  addEventListener('hashchange', showPage);
  await showPage();
  keepRefreshing();
}

if (sessionStorage.getItem('token')) start().catch(showLogin);
else showLogin();
