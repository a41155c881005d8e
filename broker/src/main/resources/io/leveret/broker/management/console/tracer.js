// Draws the walk that a message would take: exchanges and queues as boxes, bindings as lines.
import { api, exchangeName, path } from './api.js';
import { card, fill, form, h, input, object, pairs, queueLink, title, vhostField } from './ui.js';

const BOX = { width: 190, height: 44 };
const COLUMN = 400;
const ROW = 56;

const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function edgesOf(step) {
  const edges = step.bindings.map(binding => ({
    kind: binding.destination_type,
    name: binding.destination,
    label: [binding.routing_key, pairs(binding.arguments)].filter(Boolean).join(' '),
    hit: binding.matched,
  }));
  const alternate = step.alternate_exchange;
  return alternate == null ? edges : [...edges, { kind: 'exchange', name: alternate, label: 'alternate exchange', hit: true }];
}

/** Lays the walk out as a tree, with a row for each binding. An exchange is opened only once. */
function layOut(steps) {
  const unopened = new Map(steps.map(step => [step.name, step]));
  const boxes = [];
  let rows = 0;
  function place(edge, column, parent) {
    const step = edge.hit && edge.kind === 'exchange' && unopened.get(edge.name);
    const box = { ...edge, parent, x: column * COLUMN + 2, y: rows * ROW + 2, kind: step ? `${step.type} exchange` : edge.kind };
    const edges = step ? edgesOf(step) : [];
    boxes.push(box);
    if (step) unopened.delete(step.name);
    if (!edges.length) rows++;
    edges.forEach(next => place(next, column + 1, box));
  }
  place({ kind: 'exchange', name: steps[0].name, hit: true }, 0, null);
  return { boxes, width: Math.max(...boxes.map(box => box.x)) + BOX.width + 2, height: rows * ROW };
}

function line({ parent, x, y, label }) {
  const [fromX, fromY, toY] = [parent.x + BOX.width, parent.y + BOX.height / 2, y + BOX.height / 2];
  return [
    h('path', { d: `M${fromX},${fromY} C${fromX + 36},${fromY} ${fromX + 10},${toY} ${fromX + 46},${toY} H${x}` }),
    h('text', { x: fromX + 50, y: toY - 7 }, shorten(label, 20), h('title', label)),
  ];
}

function drawing(steps) {
  const { boxes, width, height } = layOut(steps);
  return h('svg.trace', { width, height, role: 'img', 'aria-label': 'The route' }, boxes.map(box => h(`g.${box.hit ? 'hit' : 'miss'}`,
    box.parent && line(box),
    h('rect', { x: box.x, y: box.y, rx: box.kind === 'queue' ? 4 : 16, ...BOX }),
    h('text.kind', { x: box.x + 14, y: box.y + 17 }, box.kind),
    h('text', { x: box.x + 14, y: box.y + 34 }, shorten(box.name || '(default)', 21), h('title', box.name)))));
}

export function tracer(vhost, exchange) {
  const result = h('div');
  return [
    title('Route tracer', 'Nothing is published'),
    card(null, form('Trace', [
      vhostField(vhost), input('exchange', 'Exchange', { value: exchange, placeholder: '(default)' }),
      input('key', 'Routing key'), input('headers', 'Headers', { placeholder: '{"name": "value"}' }),
    ], async asked => {
      fill(result);
      const { queues, exchanges } = await api('POST', path`exchanges/${asked.vhost}/${exchangeName(asked.exchange)}/trace`,
        { routing_key: asked.key, properties: { headers: object(asked.headers, 'Headers') } });
      const hidden = exchanges.reduce((sum, step) => sum + step.bindings_not_shown, 0);
      fill(result, card(
        queues.length ? ['It reaches ', queues.map((name, i) => [i > 0 && ', ', queueLink(asked.vhost, name)])] : 'It reaches no queue',
        drawing(exchanges), hidden > 0 && h('p.soft', `${hidden} more bindings are not drawn.`)));
    })),
    result,
  ];
}
