const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`) || "gray";

function showTimes() {
  const rows = listed(report.times).map((row) => {
    const swatch = make("span", { class: "swatch" });
    swatch.style.background = colour(row.what);
    return make("tr", {},
      make("td", {}, swatch, make("code", {}, row.name), row.with_checks && ", with its checks"),
      [row.calls, duration(row.total_ns), duration(row.total_ns / row.calls), duration(row.shortest_ns),
       duration(row.longest_ns), row.bytes > 0 && amount(row.bytes)].map((cell) => make("td", {}, cell)));
  });
  const heads = ["", "calls", "total", "mean", "shortest", "longest", "bytes"];
  if (rows.length)
    reveal("times", make("div", { class: "card" },
      make("table", {}, make("tr", {}, heads.map((head) => make("th", {}, head))), rows)));
}

function showTimeline() {
  const { tracks, names, spans, omitted } = report.timeline;
  if (!spans.length) return;
  reveal("timeline", omitted > 0 &&
    make("p", { class: "faint" }, `${counted(omitted, "later command")} not drawn; --trace has more.`));
  const ROW = 24, MARGIN = 150, canvas = byId("lanes"), pen = canvas.getContext("2d");
  const end = spans.reduce((most, [, , start, length]) => Math.max(most, start + length), 1);
  const hasProcesses = new Set(tracks.map((track) => track.process)).size > 1;
  let from = 0, length = end;
  const room = () => canvas.clientWidth - MARGIN;
  const xOf = (time) => MARGIN + ((time - from) / length) * room();
  const timeAt = (x) => from + ((x - MARGIN) / room()) * length;

  function paint() {
    const height = Math.min(tracks.length, 200) * ROW + 20, width = canvas.clientWidth;
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    const colours = names.map(([, what]) => colour(what));
    for (const [track, name, start, took] of spans) {
      const left = Math.max(xOf(start), MARGIN), right = Math.min(xOf(start + took), width);
      if (right < left) continue;
      pen.fillStyle = colours[name];
      pen.fillRect(left, track * ROW + 2, Math.max(right - left - 0.5, 1), ROW - 4);
      pen.fillStyle = "#fff";
      if (right - left > 20 && pen.measureText(names[name][0]).width + 8 < right - left)
        pen.fillText(visible(names[name][0]), left + 4, track * ROW + 16);
    }
    pen.fillStyle = colour("faint");
    tracks.forEach((track, row) =>
      pen.fillText(hasProcesses ? `${track.process}: ${track.name}` : track.name, 0, row * ROW + 16));
    for (let tick = 0; tick < 5; tick++) {
      const x = MARGIN + (room() * tick) / 5;
      pen.fillRect(x, height - 18, 1, 16);
      pen.fillText(tick ? `+${duration((length * tick) / 5)}` : duration(from), x + 4, height - 4);
    }
  }

  function look(start, span) {
    length = Math.min(Math.max(span, 100), end);
    from = Math.min(Math.max(start, 0), end - length);
    paint();
  }
  const zoomAt = (time) => look(time - (time - from) / 3, length / 3);

  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons) return look(from - (event.movementX / room()) * length, length);
    const time = timeAt(event.offsetX), slack = (2 * length) / room();
    const found = spans.find(([track, , start, took]) =>
      track === Math.floor(event.offsetY / ROW) && time >= start - slack && time <= start + took + slack);
    if (found)
      byId("pointed").textContent =
        visible(`${names[found[1]][0]}: ${duration(found[3])}, from ${duration(found[2])}`);
  });
  canvas.addEventListener("dblclick", (event) => zoomAt(timeAt(event.offsetX)));
  byId("nearer").addEventListener("click", () => zoomAt(from + length / 2));
  byId("whole").addEventListener("click", () => look(0, end));
  addEventListener("resize", paint);
  paint();
}
