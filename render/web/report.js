// The script of a saved report, which holds its own data.
import { byId } from './dom.js';
import { showReport } from './page.js';

showReport(JSON.parse(byId('data').textContent ?? ''));
