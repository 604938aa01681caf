// The timeline: calls, steps and memory on one canvas, since a build has too many bars for elements.

function showTimeline(onSelect) {
  const canvas = byId('timeline');
  const pen = canvas.getContext('2d');
  const tooltip = byId('tooltip');
  const titleHeight = 24;
  const memoryHeight = 56;
  const whole = {from: 0, to: Math.max(build.time, 1000)};
  const topMemory = most(build.memory, ([, bytes]) => bytes);
  let view = whole;
  let drag = null;

  let memoryTop = titleHeight;
  const bands = [
    {title: 'Calls', bars: build.calls, colour: call => outcomes[call.outcome].colour,
     label: call => fileName(call.name)},
    {title: 'Steps', bars: build.calls.flatMap(call => call.ran),
     colour: step => stepColour(step.name), label: step => `${step.name} ${step.arch}`},
  ].filter(band => band.bars.length);
  for (const band of bands) {
    const lanes = most(band.bars, bar => bar.lane + 1);
    band.top = memoryTop;
    band.pitch = Math.max(2, Math.min(20, Math.floor(280 / lanes)));
    memoryTop += lanes * band.pitch + titleHeight;
  }
  const axisTop = memoryTop + (topMemory ? memoryHeight : -titleHeight);
  const height = axisTop + titleHeight;
  canvas.style.height = `${height}px`;

  let width = 0;
  const xOf = time => (time - view.from) / (view.to - view.from) * width;
  const timeAt = x => view.from + x / width * (view.to - view.from);
  const themed = name => getComputedStyle(canvas).getPropertyValue(name);

  function drawAxis() {
    const steps = [1e-3, 2e-3, 5e-3, .01, .02, .05, .1, .2, .5, 1, 2, 5, 10, 30, 60, 120, 300, 600,
                   1800, 3600, 7200, 21600].map(seconds => Math.round(seconds * 1e6));
    const wanted = (view.to - view.from) / width * 90;
    const step = steps.find(each => each >= wanted) ?? Math.ceil(wanted / 864e8) * 864e8;
    for (let time = Math.ceil(view.from / step) * step; time < view.to; time += step) {
      pen.fillStyle = themed('--line');
      pen.fillRect(Math.round(xOf(time)), titleHeight, 1, axisTop - titleHeight + 16);
      pen.fillStyle = themed('--quiet');
      const label = step < 1e6 ? `${time / 1e6} s` : duration(time).replace(/(\.0| 0 s| 0 min)\b/, '');
      pen.fillText(time ? label : '0', xOf(time) + 4, axisTop + 12);
    }
  }

  function drawTitle(text, top) {
    pen.fillStyle = themed('--quiet');
    pen.fillText(text, 0, top - 9);
  }

  function drawBand(band) {
    drawTitle(band.title, band.top);
    const thickness = band.pitch - (band.pitch > 3 ? 1 : 0);
    for (const bar of band.bars) {
      if (bar.start > view.to || bar.start + bar.time < view.from) continue;
      const x = Math.max(0, xOf(bar.start));
      const length = Math.min(width, xOf(bar.start + bar.time)) - x;
      const y = band.top + bar.lane * band.pitch;
      pen.fillStyle = band.colour(bar);
      pen.fillRect(x, y, Math.max(1, length - (length > 4 ? 1 : 0)), thickness);
      if (length > 40 && band.pitch >= 14) {
        pen.save();
        pen.beginPath();
        pen.rect(x, y, length - 4, thickness);
        pen.clip();
        pen.fillStyle = '#fff';
        pen.fillText(band.label(bar), x + 4, y + thickness / 2 + 1);
        pen.restore();
      }
    }
  }

  function drawMemory() {
    drawTitle(`Memory of the running steps, at most ${size(topMemory)}`, memoryTop);
    let y = axisTop;
    pen.beginPath();
    pen.moveTo(0, y);
    for (const [time, bytes] of build.memory) {
      const x = Math.max(0, Math.min(width, xOf(time)));
      pen.lineTo(x, y);
      y = axisTop - bytes / topMemory * memoryHeight;
      pen.lineTo(x, y);
    }
    pen.fillStyle = '#3b74d177';
    pen.fill();
  }

  let picture = null; // Kept so that a drag does not redraw every bar.
  function draw() {
    width = Math.max(1, canvas.clientWidth);
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = '12px system-ui, sans-serif';
    pen.textBaseline = 'middle';
    drawAxis();
    bands.forEach(drawBand);
    if (topMemory) drawMemory();
    picture = null;
  }

  function zoom(to) {
    view = to;
    byId('unzoom').disabled = view === whole;
    draw();
  }

  function barAt({offsetX: x, offsetY: y}) {
    const band = bands.findLast(each => y >= each.top);
    const lane = band && Math.floor((y - band.top) / band.pitch);
    const within = slack => band?.bars.find(bar => bar.lane === lane &&
      bar.start <= timeAt(x + slack) && bar.start + bar.time >= timeAt(x - slack));
    return within(0) ?? within(2);
  }

  function showTooltip(event) {
    const bar = barAt(event);
    tooltip.hidden = !bar;
    if (!bar) return;
    tooltip.textContent = bar.call
      ? `${bar.call.name}\n${bar.name} ${bar.arch}: ${duration(bar.time)}, ${size(bar.peak)}`
      : [bar.name, `${outcomes[bar.outcome].label}: ${duration(bar.time)}`, ...bar.why].join('\n');
    const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 24);
    Object.assign(tooltip.style, {left: `${left}px`, top: `${event.clientY + 16}px`});
  }

  canvas.onpointerdown = event => {
    drag = event.offsetX;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = event => {
    if (drag === null) return showTooltip(event);
    tooltip.hidden = true;
    picture ??= pen.getImageData(0, 0, canvas.width, canvas.height);
    pen.putImageData(picture, 0, 0);
    pen.fillStyle = '#3b74d133';
    pen.fillRect(drag, 0, event.offsetX - drag, height);
  };
  canvas.onpointerup = event => {
    if (drag === null) return;
    const [left, right] = [Math.min(drag, event.offsetX), Math.max(drag, event.offsetX)];
    drag = null;
    if (right - left > 4) {
      const from = timeAt(Math.max(0, left));
      return zoom({from, to: Math.max(timeAt(Math.min(width, right)), from + 1000)});
    }
    draw();
    const bar = barAt(event);
    if (bar) onSelect(bar.call ?? bar);
  };
  canvas.onpointercancel = canvas.onpointerleave = () => {
    drag = null;
    tooltip.hidden = true;
  };
  byId('unzoom').onclick = () => zoom(whole);
  addEventListener('resize', draw);
  matchMedia('(prefers-color-scheme: dark)').onchange = draw;
  draw();

  const seen = new Set(build.calls.map(call => call.outcome));
  byId('legend').append(
    ...Object.keys(outcomes).filter(key => seen.has(key))
      .map(key => marked(outcomes[key].colour, outcomes[key].label)),
    ...build.steps.filter(step => step.count).map(step => marked(stepColour(step.name), step.name)));
}
