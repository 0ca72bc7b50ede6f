// Writes the dashboards into a folder: npm ci && npm run generate
import {mkdirSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {fleet} from './fleet.js';
import {node} from './node.js';
import {workload} from './workload.js';

const folder = process.argv[2];
mkdirSync(folder, {recursive: true});
for (const [name, builder] of Object.entries({fleet, node, workload})) {
  const dashboard = builder.build();
  dashboard.panels.flatMap(panel => [panel, ...(panel.panels ?? [])]).forEach((panel, index) => (panel.id = index + 1));
  // The SDK's default would tuck these away in a menu.
  [...dashboard.links, ...(dashboard.annotations.list ?? [])].forEach(control => delete control.placement);
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(dashboard, null, 2)}\n`);
}
