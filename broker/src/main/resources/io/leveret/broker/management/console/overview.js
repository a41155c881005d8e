import { get, may, scoped, session } from './api.js';
import { traffic } from './charts.js';
import { queueColumns } from './topology.js';
import { card, count, fill, h, live, rate, redrawn, size, table, tiles, title } from './ui.js';

export function overview() {
  const figures = h('div.tiles');
  const resources = h('p.soft');
  const deepest = h('div');
  const charts = traffic();
  const showDeepest = redrawn(deepest, rows => table(queueColumns, rows, 'There are no queues yet.'));
  live(async () => {
    const all = await get(scoped('overview'));
    fill(figures, tiles({
      Published: rate(all, 'publish'),
      Delivered: rate(all, 'deliver_get'),
      Ready: count(all.queue_totals.messages_ready),
      Unacked: count(all.queue_totals.messages_unacknowledged),
      Delayed: count(all.queue_totals.messages_delayed),
      Connections: count(all.object_totals.connections),
      Consumers: count(all.object_totals.consumers),
    }));
    if (all.store_stopped) throw new Error('The store has stopped, so nothing durable can change. The log says why.');
  });
  live(async () => charts.show(await get(scoped('history'))));
  live(async () => showDeepest((await get(`${scoped('queues')}?page=1&page_size=8&sort=messages&sort_reverse=true`)).items));
  if (may('monitoring')) {
    live(async () => {
      const nodes = await get('nodes');
      const node = nodes.find(({ role }) => role === undefined || role === 'leader');
      if (!node?.mem_limit) return;
      fill(resources, node.role && `Node ${node.name} leads. `,
        `Messages take ${size(node.mem_used)} of their ${size(node.mem_limit)} budget. `,
        `The disk has ${size(node.disk_free)} free; publishers wait below ${size(node.disk_free_limit)}.`);
    });
  }
  return [title('Overview', session.vhost), figures, charts.element, card('Deepest queues', deepest), resources];
}
