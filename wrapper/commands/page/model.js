// The build's data, as build_as_page_data writes it, and how its values are shown.
// Times are microseconds. Names come from the user's files, so they only ever become text nodes.

const build = JSON.parse(document.getElementById('data').textContent);

const outcomes = {
  hit: {label: 'Hit', colour: '#2c9a5b'},
  steps_hit: {label: 'Step hit', colour: '#1f9aa8'},
  partial: {label: 'Partial', colour: '#cf8d12'},
  miss: {label: 'Miss', colour: '#d4533f'},
  bypass: {label: 'Bypassed', colour: '#8a93a1'},
};

const stepColours = new Map([
  ['preprocess', '#8494ab'], ['cudafe++', '#a9763f'], ['fingerprint', '#7f9a2c'],
  ['stub', '#b58fa8'], ['cicc', '#3b74d1'], ['ptxas', '#8a5cd0'], ['fatbinary', '#4f5d73'],
  ['host', '#cf5a9b'],
]);
const stepColour = name => stepColours.get(name) ?? '#8a93a1';

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const most = (items, value) => items.reduce((top, item) => Math.max(top, value(item)), 0);
const fileName = path => path.slice(path.lastIndexOf('/') + 1);
const percent = (part, whole) => whole ? `${Math.floor(100 * part / whole)}%` : '-';
const countOf = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

function duration(micros) {
  const seconds = Math.round(micros / 1e6);
  if (micros === 0) return '-';
  if (micros < 999500) return `${Math.max(1, Math.round(micros / 1e3))} ms`;
  if (seconds < 60) return `${(micros / 1e6).toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds % 3600 / 60)} min`;
}

function size(bytes) {
  if (bytes === 0) return '-';
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

function commonFolder(paths) {
  let folder = paths[0] ?? '';
  for (const path of paths) {
    while (folder && !(folder.endsWith('/') && path.startsWith(folder))) {
      folder = folder.slice(0, -1);
    }
  }
  return folder;
}

const sourceFolder = commonFolder(build.calls.map(call => call.source).filter(Boolean));
const shortened = text => sourceFolder.length > 1 ? text.replaceAll(sourceFolder, '') : text;

for (const row of [...build.causes, ...build.headers, ...build.early_ends]) {
  row.name = shortened(row.name);
}
for (const call of build.calls) {
  call.steps = call.steps.map(
    ([name, arch, source, start, time, cpu, peak, lane, worker, sent, received, resumed]) => (
      {name, arch, source, start: call.start + start, time, cpu, peak, lane, worker, sent, received,
       resumed, call}));
  for (const kernel of call.kernels) kernel.call = call;
  call.ran = call.steps.filter(step => step.source === 'ran');
  call.cpu = sum(call.ran, step => step.cpu);
  call.peak = most(call.ran, step => step.peak);
  call.name = call.source.slice(sourceFolder.length) || `(${fileName(call.compiler)})`;
  call.why = call.bypass ? [call.bypass_meaning + (call.detail && ` (${call.detail})`)]
    : call.causes.map(shortened);
  if (call.whole_only) call.why.push(`cached only as a whole: ${call.whole_only} (${call.detail})`);
}

const byId = id => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const marked = (colour, text) => element('span', {},
  element('span', {className: 'dot', style: `background: ${colour}`}), text);
