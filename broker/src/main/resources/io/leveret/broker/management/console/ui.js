// The parts that pages are made of. Text only ever enters the page as a text node.
import { get, parse, path, exchangeName, session } from './api.js';

const REFRESH_MS = 2000;
const PAGE_SIZE = 50;
const SVG = ['svg', 'g', 'path', 'rect', 'text', 'title'];

/** Makes an element from a tag with classes, such as 'div.card', attributes and children. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split('.');
  const element = SVG.includes(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  return fill(element, ...parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(child => child != null && child !== false));
  return element;
}

export const count = value => Math.round(value ?? 0).toLocaleString('en');
export const rate = (thing, name) => `${count(thing.message_stats?.[`${name}_details`]?.rate)}/s`;
export const time = ms => new Date(ms).toLocaleString();
/** Shows any value that a client has sent, even a table that hides toString. */
export const plain = value => (typeof value === 'string' ? value : JSON.stringify(value) ?? '');
export const pairs = table =>
  Object.entries(table ?? {})
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(', ');

export function size(bytes) {
  const unit = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** unit).toFixed(unit ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][unit]}`;
}

/** Reads a field that holds a JSON object. */
export function object(text, what) {
  try {
    return parse(text.trim() || '{}');
  } catch {
    throw new Error(`${what} must be JSON, such as {"name": "value"}.`);
  }
}

export const title = (text, note) => h('h1', text, note && h('small', note));
export const card = (heading, ...content) => h('section.card', heading && h('h2', heading), content);
export const fold = (heading, ...content) => h('details.card', h('summary', heading), content);
export const badge = (text, tone = '') => h(`span.badge.${tone}`, text);
export const noted = (name, note) => h('div.named', name, note && h('div', h('small', note)));
export const tiles = figures => Object.entries(figures).map(([name, value]) => h('div.tile', h('small', name), h('b', value)));
export const queueLink = (vhost, name) => h('a', { href: path`#queue/${vhost}/${name}` }, name);
export const exchangeLink = (vhost, name) =>
  h('a', { href: path`#exchange/${vhost}/${exchangeName(name)}` }, name || '(default)');

/** The column that only a cluster has, to spread among others. */
export const nodeColumn = () => (session.user.node ? [['Node', row => row.node, 'node']] : []);

export function state({ state: name, state_reason: reason }) {
  const tone = { running: 'good', blocked: 'bad', 'held up': 'bad', retrying: 'bad', terminated: 'bad' }[name] ?? 'warn';
  return [badge(name, tone), reason && h('small', reason)];
}

let refreshers = [];

/** Has a task run again and again while this page is shown. The result runs it at once. */
export function live(task) {
  refreshers.push(task);
  return () => task().catch(failure => toast(failure.message, true));
}

export const leavePage = () => (refreshers = []);

export async function refresh() {
  const failed = (await Promise.allSettled(refreshers.map(task => task()))).find(result => result.reason);
  const banner = document.querySelector('#trouble');
  if (banner) Object.assign(banner, { hidden: !failed, textContent: failed?.reason.message ?? '' });
}

/** A hidden tab asks the broker nothing, and a selection is left alone. */
export async function keepRefreshing() {
  if (!document.hidden && getSelection().isCollapsed) await refresh();
  setTimeout(keepRefreshing, REFRESH_MS);
}

export function toast(text, bad = false) {
  document.querySelector('.toast')?.remove();
  const note = h(`div.toast.${bad ? 'bad' : ''}`, { role: 'status', onclick: () => note.remove() }, text);
  document.body.append(note);
  setTimeout(() => note.remove(), bad ? 15000 : 5000);
}

/** Runs what a control stands for, and shows the text that it gives, or its failure. */
async function act(control, work) {
  control.disabled = true;
  try {
    const said = await work();
    if (typeof said === 'string') toast(said);
    await refresh();
  } catch (failure) {
    toast(failure.message, true);
  } finally {
    control.disabled = false;
  }
}

/** With a question, it asks before it acts. */
export function button(label, work, question) {
  const onclick = () => (!question || confirm(question)) && act(control, work);
  const control = h(`button.${question ? 'danger' : ''}`, { type: 'button', onclick }, label);
  return control;
}

export const input = (name, label, attributes = {}) => h('label', label, h('input', { name, ...attributes }));

/** A choice is a value, or [value, text]. */
export const select = (name, label, choices, chosen) =>
  h('label', label, h('select', { name }, choices.map(choice => [choice].flat()).map(([value, text = value]) =>
    h('option', { value, selected: value === chosen }, text))));

export const vhostField = chosen => select('vhost', 'Vhost', session.vhosts, chosen ?? session.vhost);

export function form(label, fields, work) {
  const submit = h('button.primary', label);
  const onsubmit = event => {
    event.preventDefault();
    act(submit, () => work(Object.fromEntries(new FormData(event.target))));
  };
  return h('form', { onsubmit }, fields, submit);
}

/** A form that is emptied once it is saved, so that nothing, least of all a password, goes into the next entry. */
export function saveForm(fields, work) {
  const element = form('Save', fields, async values => {
    await work(values);
    element.reset();
    return 'Saved.';
  });
  return element;
}

/** A column is [heading, cell, sort key]. A heading that starts with # is a number's. */
export function table(columns, rows, empty = 'None.', heading = label => label) {
  const cell = (tag, label, content) => h(`${tag}.${label.startsWith('#') ? 'number' : ''}`, [content]);
  if (!rows.length) return h('p.soft', empty);
  return h('table',
    h('tr', columns.map(([label, , key]) => cell('th', label, heading(label.replace('#', ''), key)))),
    rows.map(row => h('tr', columns.map(([label, render]) => cell('td', label, render(row))))));
}

/** Redraws only when the data has changed, so that focus and clicks are not lost. */
export function redrawn(element, draw) {
  let shown;
  return data => {
    if (shown !== (shown = JSON.stringify(data))) fill(element, draw(data));
  };
}

export function liveTable(resource, columns, empty) {
  const element = h('div');
  const show = redrawn(element, answer => [
    table(columns, answer.items ?? answer, empty),
    answer.page_count > 1 && h('p.soft', `These are the first ${answer.item_count} of ${count(answer.total_count)}.`),
  ]);
  live(async () => show(await get(resource)));
  return element;
}

/** A table that the broker filters, sorts and pages. */
export function listing(resource, columns, empty, firstBy = '') {
  const query = { page: 1, page_size: PAGE_SIZE, name: '', sort: firstBy, sort_reverse: firstBy !== '' };
  const change = next => {
    Object.assign(query, { page: 1 }, next);
    reload();
  };
  const heading = (label, key) => !key ? label : h('button',
    { onclick: () => change({ sort: key, sort_reverse: query.sort === key ? !query.sort_reverse : key !== 'name' }) },
    label, query.sort === key && (query.sort_reverse ? ' ↓' : ' ↑'));
  const turn = (label, page, possible) => h('button', { disabled: !possible, onclick: () => change({ page }) }, label);
  const body = h('div');
  const show = redrawn(body, ([{ items, page, page_count: pages, filtered_count: total }]) => [
    table(columns, items, query.name ? 'Nothing matches.' : empty, heading),
    pages > 1 && h('div.bar', turn('Previous', page - 1, page > 1), turn('Next', page + 1, page < pages),
      h('small', `Page ${page} of ${pages}, ${count(total)} in all`)),
  ]);
  const reload = live(async () => {
    const asked = `${new URLSearchParams(query)}`;
    const answer = await get(`${resource}?${asked}`).catch(failure => {
      if (failure.code !== 'page_out_of_range') throw failure;
      change({});
    });
    if (answer && asked === `${new URLSearchParams(query)}`) show([answer, asked]);
  });
  const filter = h('input', { type: 'search', placeholder: 'Filter by name', 'aria-label': 'Filter by name', oninput: () => change({ name: filter.value }) });
  return card(null, h('div.bar', filter), body);
}
