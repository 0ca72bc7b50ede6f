import {dashboard, graph, idleTable, idleVariable, row, stacked, stat, table, topTen} from './parts.js';

const nodesWith = causes => `count(group by (node) (${causes})) or 0 * count(node:gpuvitals_agent:up)`;

export const fleet = dashboard('Fleet', 'Which nodes are sick and why, and which GPUs are held but idle.')
  .withVariable(idleVariable())

  .withRow(row('Health'))
  .withPanel(stat('Unhealthy nodes', nodesWith('node:gpuvitals_critical_cause:info'), {alarm: 'red'}))
  .withPanel(stat('Nodes with warnings', nodesWith('node:gpuvitals_cause:info{severity="warning"}'), {alarm: 'orange'}))
  .withPanel(stat('Agents down', 'sum(1 - node:gpuvitals_agent:up)', {alarm: 'orange'}))
  .withPanel(stat('GPUs not answering', 'sum(node:gpuvitals_gpus:count - node:gpuvitals_gpus_up:count)', {alarm: 'red'}))
  .withPanel(stat('GPUs', 'sum(node:gpuvitals_gpus:count)'))
  .withPanel(stat('GPUs allocated', 'sum(node:gpuvitals_gpus_allocated:count)'))
  .withPanel(table('Root causes', ['node', 'severity', 'reason', 'pci_bus_id'], [{expr: 'node:gpuvitals_cause:info'}])
    .span(15).noValue('None').description('Effects are left out. A node whose agent is down keeps its last causes.'))
  .withPanel(table('Blind spots', ['node', 'check'], [{
    expr: 'label_replace(node:gpuvitals_agent:up == 0, "check", "agent down", "", "") or gpuvitals_check_unknown',
  }]).span(9).noValue('None').description('Agents that cannot be scraped, and checks that cannot read their evidence.'))
  .withPanel(graph('Nodes by condition', 'none', {'{{condition}}': 'condition:gpuvitals_nodes:count'}).decimals(0))
  .withPanel(stacked('Xids in 5 minutes', 'none', {'{{class}}': 'class:gpuvitals_xid_events:increase5m'}))
  .withPanel(table('Latest Xids', ['node', 'gpu', 'xid'], [{
    expr: 'topk(200, 1000 * gpuvitals_xid_last_seen_timestamp_seconds > ${__from})',
    heading: 'Last seen', unit: 'dateTimeFromNow',
  }]).span(8).noValue('None'))

  .withRow(row('Use'))
  .withPanel(idleTable('').span(16))
  .withPanel(graph('GPUs', 'none', {
    answering: 'sum(node:gpuvitals_gpus_up:count)',
    allocated: 'sum(node:gpuvitals_gpus_allocated:count)',
    busy: 'sum(node:gpuvitals_gpus_up:count) * on () fleet:gpuvitals_utilization:avg',
  }).description('Busy is the number of GPUs times their mean utilisation.'))
  .withPanel(graph('Power', 'watt', {'all GPUs': 'sum(node:gpuvitals_power_watts:sum)'}))
  .withPanel(graph('Hottest nodes', 'celsius', {'{{node}}': topTen('node:gpuvitals_temperature_celsius:max', 'node')}))
  .withPanel(graph('GPUs throttled', 'none', {'{{reason}}': 'reason:gpuvitals_throttled_seconds:rate5m > 0'})
    .description('Two GPUs that are each throttled half the time count as one.'))
  .withPanel(table('Nodes', ['node'], [
    {expr: 'sum by (node) (node:gpuvitals_gpus:count - node:gpuvitals_gpus_up:count)', heading: 'GPUs not answering'},
    {expr: 'sum by (node) (node:gpuvitals_gpus:count)', heading: 'GPUs'},
    {expr: 'sum by (node) (node:gpuvitals_gpus_allocated:count)', heading: 'Allocated'},
    {expr: 'sum by (node) (node:gpuvitals_utilization:avg)', heading: 'Utilisation', unit: 'percentunit'},
    {expr: 'sum by (node) (node:gpuvitals_power_watts:sum)', heading: 'Power', unit: 'watt'},
    {expr: 'sum by (node) (node:gpuvitals_temperature_celsius:max)', heading: 'Hottest GPU', unit: 'celsius'},
  ]).span(24).height(12));
