// Charts of rates and depth, drawn by uPlot from samples of the counters.
import { h, card, count } from './ui.js';

const HEIGHT = 190;
const KEPT_SAMPLES = 300;
const COLOURS = ['#e0863a', '#3b82d6', '#2ba36b', '#d1495b'];
const RATES = { Published: 'publish', Delivered: 'deliver_get', Acked: 'ack', Redelivered: 'redeliver' };
const DEPTHS = { Ready: 'messages_ready', Unacked: 'messages_unacknowledged' };
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const clock = seconds => new Date(seconds * 1000).toLocaleTimeString('en-GB');

function lastMinuteOrMore(times) {
  const end = times.at(-1) ?? Date.now() / 1000;
  return [Math.min(times[0] ?? end, end - 60), end];
}

function chart(heading, labels) {
  const element = h('div');
  const axis = { stroke: '#8490a0', grid: { stroke: '#8490a026', width: 1 }, ticks: { show: false } };
  const latest = (plot, series) => plot.data[series]?.at(-1);
  const plot = new uPlot({
    width: 300,
    height: HEIGHT,
    padding: [8, 26, 0, 0],
    cursor: { drag: { x: false }, y: false },
    scales: {
      x: { range: self => lastMinuteOrMore(self.data[0]) },
      y: { range: (self, min, max) => [0, Math.max(4, max * 1.1)] },
    },
    axes: [
      { ...axis, size: 28, space: 90, incrs: [10, 15, 30, 60, 120, 300], values: (self, ticks) => ticks.map(clock) },
      { ...axis, size: 46, values: (self, ticks) => ticks.map(compact.format) },
    ],
    series: [
      { label: 'At', value: (self, value) => (value == null ? 'now' : clock(value)) },
      ...labels.map((label, i) => ({
        label,
        stroke: COLOURS[i],
        fill: `${COLOURS[i]}14`,
        width: 2,
        dash: label === 'Acked' ? [5, 5] : undefined, // It mostly lies on top of Delivered.
        points: { show: false },
        value: (self, value, series) => count(value ?? latest(self, series)),
      })),
    ],
  }, [[], ...labels.map(() => [])], element);
  const resizer = new ResizeObserver(() => {
    if (element.isConnected) return plot.setSize({ width: element.clientWidth, height: HEIGHT });
    resizer.disconnect();
    plot.destroy();
  });
  resizer.observe(element);
  return { element: card(heading, element), plot };
}

/** The two charts side by side. A sample has a timestamp, the depths and the counters. */
export function traffic() {
  const rates = chart('Messages a second', Object.keys(RATES));
  const depth = chart('Messages in queues', Object.keys(DEPTHS));
  let samples = [];
  function show(all) {
    samples = all.slice(-KEPT_SAMPLES);
    const later = samples.slice(1);
    const growth = name => later.map((sample, i) =>
      (1000 * Math.max(0, (sample[name] ?? 0) - (samples[i][name] ?? 0))) / (sample.timestamp - samples[i].timestamp));
    const times = list => list.map(sample => sample.timestamp / 1000);
    rates.plot.setData([times(later), ...Object.values(RATES).map(growth)]);
    depth.plot.setData([times(samples), ...Object.values(DEPTHS).map(name => samples.map(sample => sample[name]))]);
  }
  function add(queue) {
    const timestamp = Date.now();
    if (timestamp - (samples.at(-1)?.timestamp ?? 0) > 1000) show([...samples, { ...queue, ...queue.message_stats, timestamp }]);
  }
  return { element: h('div.pair', rates.element, depth.element), show, add };
}
