// A program for bundlers. Each call of `grow` adds to a list in every file, and `cache` is in two.
import createBus from 'tiny-bus';
import log from 'legacy-log';
import { rememberOrder } from './orders.js';
import { rememberUser } from './users.js';

const bus = createBus();

globalThis.grow = async (count) => {
  const { drawChart } = await import('./charts.js');
  for (let i = 0; i < count; i++) {
    const rows = new Array(100).fill(0.5);
    bus.on('change', () => rows);
    log.write(new Array(200).fill(0.5));
    rememberOrder();
    rememberUser();
    drawChart();
  }
};
