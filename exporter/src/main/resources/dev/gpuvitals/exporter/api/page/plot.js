import {svg} from './dom.js';

const SIZE = 100;

/**
 * Lines on a scale from 0 to `top`, stretched to fit their box.
 * A line is `{xs, ys, faint}`. It breaks at a null, and where two samples are more than `gap` apart.
 */
export function plot(lines, {from, to, top, gap = Infinity, mark, label}) {
  const x = value => ((value - from) / (to - from) * SIZE).toFixed(2);
  const y = value => (SIZE - Math.min(1, value / (top || 1)) * SIZE).toFixed(1);
  const paths = lines.map(({xs, ys, faint}) => {
    const steps = ys.map((value, i) => {
      if (value === null) return '';
      const starts = i === 0 || ys[i - 1] === null || xs[i] - xs[i - 1] > gap;
      return `${starts ? 'M' : 'L'}${x(xs[i])} ${y(value)}${starts ? 'h0' : ''}`;
    });
    return svg('path', {d: steps.join(''), class: faint ? 'peer' : 'line'});
  });
  if (mark !== undefined) paths.push(svg('path', {d: `M${x(mark)} 0V${SIZE}`, class: 'mark'}));
  return svg('svg', {viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': label},
    ...paths);
}

export const highest = values => values.reduce((most, value) => Math.max(most, value ?? 0), 0);
