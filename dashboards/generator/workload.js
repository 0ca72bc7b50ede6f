import {TextBoxVariableBuilder} from '@grafana/grafana-foundation-sdk/dashboard';
import {dashboard, graph, idleTable, idleVariable, labelVariable, row, stacked, stat, table, topTen} from './parts.js';

const NAMESPACES = 'namespace=~"$namespace"';
const CHOSEN = `${NAMESPACES}, pod=~"\${pod:raw}", hpc_job=~"\${job:raw}"`;
const BUSY = 'One GPU fully busy counts as 1. The driver gives no use by process on MIG instances.';

const ofNamespaces = quantity => `namespace:gpuvitals_${quantity}:sum{${NAMESPACES}}`;
const ofWorkloads = (quantity, more = '') => `workload:gpuvitals_${quantity}:sum{${CHOSEN}${more}}`;
const total = quantity => `sum(${ofWorkloads(quantity)})`;
const byWorkload = quantity => `sum by (namespace, pod, hpc_job) (${ofWorkloads(quantity)})`;
const topPods = quantity => ({'{{namespace}}/{{pod}}': topTen(ofWorkloads(quantity, ', pod!=""'), 'node, namespace, pod')});

/** A job has a series on each of its nodes. */
function topJobs(quantity) {
  const jobs = ofWorkloads(quantity, ', hpc_job!=""');
  return {'job {{hpc_job}}': `sum by (hpc_job) (${jobs}) and topk(10, sum by (hpc_job) (max_over_time(${jobs}[$__range] @ end())))`};
}

// A list of a fleet's pods would be too long to choose from.
const pattern = (name, label) => new TextBoxVariableBuilder(name)
  .label(label).defaultValue('.*').current({text: '.*', value: '.*'});

export const workload = dashboard('Workload', 'GPU use by namespace, pod and job.')
  .withVariable(labelVariable('namespace', 'namespace:gpuvitals_gpus:sum').multi(true).includeAll(true).allValue('.*')
    .current({text: 'All', value: '$__all'}).description('_host holds batch jobs and other processes outside any pod.'))
  .withVariable(pattern('pod', 'Pod (regex)'))
  .withVariable(pattern('job', 'Job (regex)'))
  .withVariable(idleVariable())

  .withRow(row('Now'))
  .withPanel(stat('GPUs held', total('gpus')).span(6).description('Those who hold a GPU together get equal shares.'))
  .withPanel(stat('GPUs busy', total('busy_gpus'), {decimals: 1}).span(6).description(BUSY))
  .withPanel(stat('Busy of held', `${total('busy_gpus')} / ${total('gpus')}`, {unit: 'percentunit', decimals: 0}).span(6))
  .withPanel(stat('Memory used', total('memory_used_bytes'), {unit: 'bytes'}).span(6))
  .withPanel(table('Pods and jobs', ['namespace', 'pod', 'hpc_job'], [
    {expr: byWorkload('gpus'), heading: 'GPUs held'},
    {expr: `${byWorkload('busy_gpus')} / ${byWorkload('gpus')}`, heading: 'Busy of held', unit: 'percentunit'},
    {expr: byWorkload('memory_used_bytes'), heading: 'Memory used', unit: 'bytes'},
  ]).span(24).height(10))
  .withPanel(table('On unhealthy nodes', ['namespace', 'pod', 'hpc_job', 'node'], [
    {expr: `${ofWorkloads('gpus')} and on (node) node:gpuvitals_critical_cause:info`, heading: 'GPUs held'},
  ]))
  .withPanel(idleTable(`{${CHOSEN}}`))

  .withRow(row('By namespace'))
  .withPanel(stacked('GPUs held', 'none', {'{{namespace}}': ofNamespaces('gpus')}))
  .withPanel(stacked('GPUs busy', 'none', {'{{namespace}}': ofNamespaces('busy_gpus')}).description(BUSY))
  .withPanel(stacked('Memory used', 'bytes', {'{{namespace}}': ofNamespaces('memory_used_bytes')}))

  // Ranking reads the history of every pod, so it waits until the row is opened.
  .withRow(row('The ten largest pods and jobs').collapsed(true)
    .withPanel(graph('GPUs busy, by pod', 'none', topPods('busy_gpus')).span(12).description(BUSY))
    .withPanel(graph('Memory used, by pod', 'bytes', topPods('memory_used_bytes')).span(12))
    .withPanel(graph('GPUs busy, by job', 'none', topJobs('busy_gpus')).span(12).description(BUSY))
    .withPanel(graph('Memory used, by job', 'bytes', topJobs('memory_used_bytes')).span(12)));
