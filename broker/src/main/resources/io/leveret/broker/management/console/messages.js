// Browsing, replaying, moving and publishing messages.
import { api, exchangeName, get, path } from './api.js';
import { badge, button, card, count, fill, fold, form, h, input, object, plain, redrawn, size, time } from './ui.js';

function message(item, note, ...actions) {
  const headers = item.properties.headers ?? {};
  const death = headers['x-death']?.[0];
  return h('article.message',
    h('header', h('b', plain(death?.['routing-keys']?.[0] ?? item.routing_key) || '(no key)'),
      death?.queue && badge(`${plain(death.reason).replace('_', ' ')} in ${plain(death.queue)}`, 'bad'),
      item.redelivered && badge('redelivered', 'warn'),
      item.payload_encoding === 'base64' && badge('Base64'),
      h('small', `${note} · ${size(item.payload_bytes)}`), actions),
    headers['x-exception'] && h('p.failure', plain(headers['x-exception'])),
    h('pre', item.payload),
    h('details', h('summary', 'Properties'), h('pre', JSON.stringify({ exchange: item.exchange, ...item.properties }, null, 2))));
}

export function browser(resource) {
  const list = h('div');
  let query = {};
  let offset = 0;

  async function load(from) {
    offset = from;
    const { items, next_offset: next } = await get(`${resource}/messages?${new URLSearchParams({ ...query, offset, count: 10 })}`);
    const searching = query.search || query.selector;
    const anyDead = items.some(isDead);
    fill(list,
      items.map(item => message(item, `No. ${count(item.position + 1)} · ${time(item.enqueued_at)}`,
        isDead(item) && button('Replay', () => move({ ids: [item.id] })),
        button('Move…', () => moveTo({ ids: [item.id] })))),
      !items.length && h('p.soft', next != null ? `No match among the first ${count(next)}.` : searching ? 'No message matches.' : 'No message is ready.'),
      h('div.bar',
        offset > 0 && button('First', () => load(0)),
        next != null && button('Further', () => load(next)),
        !searching && anyDead && button('Replay all', () => moveAll({}), 'Send every dead letter here back to the queue that it died in?'),
        !searching && items.length > 0 && button('Move all…', () => moveTo({}, moveAll))));
  }

  async function move(what) {
    const { moved, skipped } = await api('POST', `${resource}/replay`, what);
    return report(moved, skipped);
  }

  // It stops at the number that is there now, as replayed messages may fail and come back.
  async function moveAll(what) {
    const total = (await get(resource)).messages_ready;
    let moved = 0;
    let step = { moved: 1, skipped: 0 };
    while (step.moved > 0 && moved + step.skipped < total) {
      fill(list, h('p.soft', `Moved ${count(moved)} of ${count(total)}…`));
      step = await api('POST', `${resource}/replay`, { ...what, count: Math.min(5000, total - moved - step.skipped) })
        .catch(failure => load(0).then(() => Promise.reject(failure)));
      moved += step.moved;
    }
    return report(moved, step.skipped);
  }

  function moveTo(what, how = move) {
    const destination = prompt('Move to which queue?');
    return destination ? how({ ...what, destination }) : null;
  }

  async function report(moved, skipped) {
    await load(offset);
    return `Moved ${count(moved)}.${skipped ? ` Gone, or with no queue to go back to: ${count(skipped)}.` : ''}`;
  }

  load(0).catch(failure => fill(list, h('p.soft', failure.message)));
  return card('Messages', form('Search', [
    input('search', 'Text in the body, key or properties', { type: 'search' }),
    input('selector', 'JMS selector', { placeholder: "region = 'eu' AND total > 100" }),
  ], asked => {
    query = asked;
    return load(0);
  }), list);
}

const isDead = item => Boolean(item.properties.headers?.['x-death']);

export function delayed(resource) {
  const element = h('div');
  const draw = redrawn(element, ([total, items]) =>
    total > 0 && card(`Delayed: ${count(total)}`, items.map(item => message(item, `Due ${time(item.due_at)}`))));
  return { element, show: async total => draw([total, total ? await get(`${resource}/delayed?count=10`) : []]) };
}

export const publisher = (vhost, exchange, fixedKey) => fold('Publish a message', form('Publish', [
  !fixedKey && input('key', 'Routing key'),
  input('headers', 'Headers', { placeholder: '{"name": "value"}' }),
  input('payload', 'Body'),
], async ({ key, headers, payload }) => {
  const { routed } = await api('POST', path`exchanges/${vhost}/${exchangeName(exchange)}/publish`, {
    routing_key: fixedKey ?? key,
    properties: { delivery_mode: 2, headers: object(headers, 'Headers') },
    payload,
    payload_encoding: 'string',
  });
  if (!routed) throw new Error('The message reached no queue.');
  return 'Published.';
}));
