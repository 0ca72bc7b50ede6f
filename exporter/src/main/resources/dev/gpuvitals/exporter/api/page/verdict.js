import {byId, clock, count, el, prose, show, span, workloadsOf} from './dom.js';

const TITLES = {healthy: 'Healthy', degraded: 'Degraded', unhealthy: 'Unhealthy', unknown: 'Cannot tell'};
const RANK = {critical: 2, warning: 1, info: 0};

export function showVerdict(status) {
  const causes = causesOf(status.findings);
  show(byId('verdict'), el('div', {class: `banner ${status.status}`},
    el('h1', {}, TITLES[status.status]), el('p', {}, summary(status, causes))));
  show(byId('causes'), causes.map(cause => card(cause, status)));
}

/** The device as a person knows it: by its index where the source lists it. */
export function deviceOf(finding, status) {
  const gpu = finding.pci && status.gpus.find(each => each.pci === finding.pci);
  return gpu ? `GPU ${gpu.index} (${finding.pci})` : finding.pci;
}

/** What to do, who is hit, and the evidence. */
export function particulars(finding, status) {
  return [
    finding.remedy && [el('dt', {}, 'Remedy'), el('dd', {class: 'remedy'}, prose(finding.remedy))],
    finding.workloads.length > 0 && [el('dt', {}, 'Workloads'), el('dd', {}, workloadsOf(finding))],
    !status.evidenceShown && [el('dt', {}, 'Evidence'), withheld()],
    finding.evidence.length > 0 && [el('dt', {}, 'Evidence'), el('dd', {}, evidence(finding))],
  ];
}

/** Each root cause with its effects, the gravest first. An effect names only a reason, which two GPUs may share. */
function causesOf(findings) {
  const causes = findings.filter(finding => !finding.causedBy).map(root => ({root, effects: []}));
  for (const effect of findings.filter(finding => finding.causedBy)) {
    const named = causes.filter(cause => cause.root.reason === effect.causedBy);
    const cause = named.find(each => each.root.pci === effect.pci) ?? named[0];
    if (cause) cause.effects.push(effect);
    else causes.push({root: effect, effects: []});
  }
  for (const cause of causes) {
    cause.severity = [cause.root, ...cause.effects].map(each => each.severity).sort((a, b) => RANK[b] - RANK[a])[0];
  }
  return causes.sort((a, b) => RANK[b.severity] - RANK[a.severity]);
}

function summary(status, causes) {
  const faults = causes.filter(cause => cause.severity !== 'info');
  const up = status.gpus.filter(gpu => gpu.up).length;
  const gpus = status.gpus.length > 0 ? ` ${up} of ${count(status.gpus.length, 'GPU')} answering.` : '';
  if (faults.length > 0) return `${count(faults.length, 'root cause')}${age(faults)}.${gpus}`;
  return (status.status === 'unknown' ? 'No fault found, but some checks cannot see.' : 'No fault found.') + gpus;
}

function age(faults) {
  const starts = faults.map(({root}) => Date.parse(root.since)).filter(Number.isFinite);
  if (starts.length === 0) return '';
  const millis = Date.now() - Math.max(...starts);
  return `, ${faults.length > 1 ? 'the newest ' : ''}from ${millis < 120000 ? 'moments' : span(millis)} ago`;
}

function card({root, effects, severity}, status) {
  const facts = [root.reason, deviceOf(root, status), `since ${clock(root.since)}`];
  return el('article', {class: `cause ${severity}`},
    el('h2', {}, prose(root.message)),
    el('p', {class: 'faint'}, el('span', {class: 'tag'}, severity), ' ', facts.filter(Boolean).join(' · ')),
    el('dl', {}, particulars(root, status),
      effects.length > 0 && [el('dt', {}, 'Effects'), el('dd', {class: 'effects'}, effects.map(effectOf))]));
}

function effectOf(finding) {
  return el('div', {},
    el('p', {}, el('strong', {}, finding.reason), ': ', prose(finding.message)),
    finding.evidence.length > 0 && evidence(finding));
}

function evidence(finding) {
  return el('ul', {class: 'evidence'}, finding.evidence.map(line => el('li', {}, line)));
}

function withheld() {
  return el('dd', {class: 'withheld faint'}, prose('Withheld, with workloads and recordings, since it can show other'
    + ' tenants\' logs. Open this page through `kubectl port-forward` or an SSH tunnel, or run `gpu-vitals doctor`'
    + ' on the node. While the container runtime is down, `kubectl port-forward` fails; read the report file on the node,'
    + ' by default `/var/lib/gpu-vitals/report` for a pod and `/run/gpu-vitals/report` for the service.'));
}
