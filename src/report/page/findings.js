const SEVERITIES = ["error", "warning", "note"];

function caller(frames) {
  const own = listed(frames).find((frame) => frame?.line && !/\/usr\/include\/|\/CL\//.test(frame.file));
  const where = own ? `${own.file}:${own.line}` : listed(frames)[0]?.module;
  return where && make("code", {}, where);
}

// Where the sampled work-items lie in the range; a third dimension is seen from above.
function itemMap(map) {
  const [across, down = 1] = map.range;
  const width = 256, height = down > 1 ? Math.max(48, Math.min(160, (width * down) / across)) : 28;
  const cell = [Math.max(width / across, 3), Math.max(height / down, 3)];
  const corner = (item) => ({
    x: 1 + Math.min(((item % across) / across) * width, width - cell[0]),
    y: 1 + Math.min(((Math.floor(item / across) % down) / down) * height, height - cell[1]),
    width: cell[0],
    height: cell[1],
  });
  return draw("svg", { width: width + 2, height: height + 16, class: "items", role: "img" },
    draw("rect", { class: "whole", x: 1, y: 1, width, height }),
    map.items.map((item) => draw("rect", { class: "fault", ...corner(item) })),
    draw("text", { y: height + 14 }, down > 1 ? "(0, 0) at the top left" : "0"),
    draw("text", { x: width, y: height + 14, "text-anchor": "end" }, map.range.join(" \u00d7 ")));
}

// The object has the middle. What lies outside is drawn to a scale of its own, since it may be
// one byte away or a terabyte.
function bufferMap(map) {
  const before = -Math.min(0, ...map.offsets), after = Math.max(map.size, ...map.offsets) - map.size;
  const side = 100, middle = 220, left = before > 0 ? side : 1;
  const xOf = (offset) =>
    offset < 0 ? side - 5 - (-offset / before) * (side - 5)
    : offset >= map.size ? left + middle + 2 + (after && ((offset - map.size) / after) * (side - 5))
    : left + (offset / map.size) * (middle - 3);
  const label = (x, anchor, text) => draw("text", { x, y: 43, "text-anchor": anchor }, text);
  return draw("svg", { width: left + middle + side, height: 45, class: "buffer", role: "img" },
    draw("rect", { class: "whole", x: left, y: 1, width: middle, height: 28 }),
    map.offsets.map((offset) =>
      draw("rect", { class: "fault", x: xOf(offset), y: 1, width: 3, height: 28 })),
    before > 0 && label(0, "start", -before),
    label(left, "start", "0"),
    label(left + middle, "end", counted(map.size, map.unit)),
    after > 0 && label(left + middle + side, "end", `+${after}`));
}

function maps(finding) {
  const map = finding.detail.map;
  if (!listed(map?.items).length || !listed(map.range).length) return null;
  const part = map.items.length < finding.count
    ? `${map.items.length} of ${counted(finding.count, "fault")}`
    : counted(finding.count, "fault");
  return make("div", { class: "maps" },
    make("figure", {}, itemMap(map), make("figcaption", {}, `The work-items of ${part}`)),
    listed(map.offsets).length > 0 &&
      make("figure", {}, bufferMap(map),
        make("figcaption", {}, "Where they fall: the box is ", prose(map.object))));
}

function excerpt(place) {
  const name = `${place.file}:${place.line}:${place.column}`;
  return [
    make("code", {}, place.listing >= 0 ? make("a", { href: `#${lineId(place)}` }, name) : name),
    place.marked && make("div", { class: "lines" },
      make("div", { class: "line", "data-number": place.line },
        place.before, make("mark", {}, place.marked), place.after,
        place.label && make("span", { class: "label" }, String(place.label).replaceAll("`", "")))),
  ];
}

function stack(frames) {
  return frames.length > 0 && make("details", {},
    make("summary", { class: "faint" }, "The host's stack"),
    make("div", { class: "lines" }, frames.map((frame) =>
      make("div", {}, `${frame.function || "?"}  ${frame.line ? `${frame.file}:${frame.line}` : frame.module}`))));
}

const named = (values) =>
  values.map((one, index) => [index > 0 && ", ", make("code", {}, `${one?.name} = ${one?.value}`)]).flat();

// Each frame of the kernel's stack but the outermost, with the place of its call.
const calls = (frames) =>
  frames.slice(1).map((outer, index) => [
    frames[index].is_macro ? "in macro " : "in ", make("code", {}, frames[index].function),
    frames[index].is_macro ? ", used at " : ", called at ", make("code", {}, `${outer.file}:${outer.line}`),
  ]);

function launchFacts({ launch, host }) {
  const shapes = [["global", " over "], ["local", " in groups of "], ["offset", " from "]]
    .filter(([member]) => listed(launch[member]).length)
    .map(([member, words]) => words + launch[member].join(member === "offset" ? ", " : " \u00d7 "));
  const given = listed(launch.arguments);
  return [`launch ${launch.number}`, shapes, host.length > 0 && [", at ", caller(host)],
    given.length > 0 && ", with ", named(given)];
}

// The findings that have the same cause. Their places follow the finding's own in its source.
function foldedFindings({ folded, source, detail }) {
  return folded && make("details", { class: "folded" },
    make("summary", {}, `${counted(folded.length, "more place has", "more places have")} this cause`),
    make("ul", {}, folded.map((other) => make("li", {}, prose(other.message)))),
    source.slice(detail.own_places).map(excerpt));
}

function card(finding, index) {
  const { item, verb, notes } = finding.detail;
  const facts = [
    item ? [item, finding.count > 1 && `, and ${counted(finding.count - 1, "more time")}`]
         : finding.count > 1 && counted(finding.count, "time"),
    finding.values && ["here ", named(finding.values)],
    ...calls(listed(finding.stack)),
    ...notes.map((note) => [prose(note.text), " ", caller(note.host)]),
    finding.launch ? launchFacts(finding)
                   : finding.host.length > 0 && [`${verb ?? "called"} at `, caller(finding.host)],
    finding.ranks && `on rank${finding.ranks.length > 1 ? "s" : ""} ${rankRuns(finding.ranks)}`,
  ];
  return make("article", { class: `card finding ${finding.severity}`, id: `finding-${index}` },
    make("h3", {},
      make("span", { class: "kind", title: report.meanings[finding.kind] ?? "" },
        `${finding.severity}[${finding.kind}]`),
      prose(finding.message)),
    finding.source.slice(0, finding.detail.own_places).map(excerpt),
    make("ul", {}, facts.filter(Boolean).map((fact) => make("li", {}, fact))),
    maps(finding),
    finding.hint && make("p", {}, make("b", {}, "Hint: "), prose(finding.hint)),
    foldedFindings(finding),
    stack(finding.host));
}

function showFindings() {
  const findings = report.findings, cards = findings.map(card);
  const boxes = Object.fromEntries(
    SEVERITIES.map((name) => [name, make("input", { type: "checkbox", checked: "", id: name })]));
  byId("filters").prepend(...SEVERITIES.map((name) =>
    make("label", { class: name }, boxes[name], " ",
      counted(findings.filter((finding) => finding.severity === name).length, name))));
  for (const member of ["kind", "kernel"])
    fill(byId(member), {}, [...new Set(findings.map((finding) => finding[member]))]
      .filter(Boolean).sort().map((value) => make("option", { value }, value)));
  fill(byId("cards"), {}, SEVERITIES.map((name) =>
    cards.filter((_, index) => findings[index].severity === name)));

  function filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    findings.forEach((finding, index) => {
      const text = cards[index].textContent.toLowerCase();
      cards[index].hidden = !boxes[finding.severity].checked ||
        ["kind", "kernel"].some((member) => ![finding[member], ""].includes(byId(member).value)) ||
        !words.every((word) => text.includes(word));
    });
    byId("shown").textContent = `${cards.filter((one) => !one.hidden).length} of ${cards.length}`;
  }
  byId("filters").addEventListener("input", filter);
  byId("findings").hidden = !findings.length;
  filter();
}

function showCoverage() {
  const { launches, launches_checked: checked, launches_left_out: left = 0 } = report.coverage;
  document.title = visible(`clsan: ${report.title}`);
  fill(byId("title"), {}, [report.title]);
  fill(byId("summary"), {}, [report.summary]);
  byId("checked").style.width = `${launches && !report.profile ? (100 * checked) / launches : 0}%`;
  fill(byId("coverage"), {}, [
    report.profile ? "Coverage: a profile checks no kernel."
    : `Coverage: ${counted(checked, "launch", "launches")} checked, ${left} left out by choice, ` +
      `${launches - checked - left} not checked.`,
  ]);
}

function showSuppressions() {
  const entries = [
    ...listed(report.suppressed).map((finding) => [`suppressed ${finding.kind}: `, prose(finding.message)]),
    ...listed(report.unused_suppressions).map((entry) =>
      [`unused, at ${entry.file}:${entry.line}: `, make("code", {}, entry.text)]),
  ];
  if (entries.length)
    reveal("suppressions", make("div", { class: "card" }, entries.map((entry) => make("p", {}, entry))));
}
