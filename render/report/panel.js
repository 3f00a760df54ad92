/* The side panel: the records of what is selected. Every text goes in as a text node. */

const MOST_CARDS = 40;
const LONGEST_LINE = 600;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const faint = (...children) => make("p", { className: "faint" }, children);
const link = (href, ...children) => make("a", { href }, children);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const named = (value) => `${value.name} (${value.runs})`;
const valueLinks = (list) => list.map((value, i) => [i > 0 && ", ", link(valueLink(value), named(value))]);

/* Nothing, if it has no content. */
function part(heading, ...content) {
  const present = content.flat(Infinity).filter(Boolean);
  return present.length > 0 ? [make("h3", {}, heading), present] : [];
}

function card(href, title, figure, ...lines) {
  return make("a", { className: "card", href }, make("b", {}, title),
    figure && make("span", { className: "figure" }, figure), lines);
}

function cards(items, makeCard, most = MOST_CARDS) {
  const shown = items.slice(0, most).map(makeCard);
  if (items.length <= most) return shown;
  const more = make("button", {}, `Show ${items.length - most} more`);
  more.onclick = () => more.replaceWith(make("div", {}, items.slice(most).map(makeCard)));
  return [shown, more];
}

const cutCard = (cut) =>
  card(cutLink(cut), `${named(values[cut.from])} → ${named(values[cut.to])}`, cut.bytes_text,
    faint(records.reasons[cut.code].label));

const mergeCard = (index) =>
  card(mergeLink(index), `Merge ${index + 1}`, `phase ${merges[index].phase}`, faint(merges[index].text));

function code(lines) {
  if (lines.length === 0) return null;
  const indents = lines.filter(({ text }) => text.trim()).map(({ text }) => text.search(/\S/));
  const indent = indents.reduce((a, b) => Math.min(a, b), Infinity);
  return make("pre", {}, lines.map(({ number, text }) => {
    const shown = text.slice(indent).trimEnd();
    const row = make("div", {}, shown.length > LONGEST_LINE ? `${shown.slice(0, LONGEST_LINE)} …` : shown || " ");
    row.dataset.line = number;
    return row;
  }));
}

function inputLines(list) {
  const numbers = [...new Set(list.map((value) => value.line))].sort((a, b) => a - b);
  return part("In the input", code(numbers.flatMap((line) => linesOf(records.input, line, line))));
}

function fusedLines(group) {
  const ranges = (group && records.fused?.groups[groups.indexOf(group)]) ?? [];
  return part("In the fused module", ranges.map((range) => code(linesOf(records.fused, ...range))));
}

function kernelLines(value) {
  const kernel = value.is_call && functionByName.get(value.runs);
  if (!kernel?.first_line) return [];
  return part(kernel.is_kernel ? `TIR of ${kernel.name}` : `Body of ${kernel.name}`,
    code(linesOf(records.input, kernel.first_line, kernel.last_line)));
}

function groupCard(group) {
  const calls = membersOf(group).filter((value) => value.is_call).length;
  return card(groupLink(group), group.name ?? "dropped: nothing reads it", counted(calls, "call"));
}

const kindLine = (value) =>
  value.kind_text && make("p", {}, link(valueLink(value), value.name), ` is ${value.kind_text}.`);

function valuePanel(value) {
  const group = groupOf(value);
  return [
    make("h2", {}, named(value)),
    faint([value.type, `in ${value.function}`, value.layer].filter(Boolean).join(" · ")),
    part("Kind", kindLine(value)),
    part("Kernel", group && groupCard(group), value.merges.map(mergeCard)),
    part("Not fused with its readers", cards(value.cutsOut, cutCard)),
    part("Not fused with its inputs", cards(value.cutsIn, cutCard)),
    inputLines([value]),
    fusedLines(group),
    kernelLines(value),
  ];
}

function groupPanel(group) {
  const members = membersOf(group);
  const calls = members.filter((value) => value.is_call);
  const distinct = [...new Map(calls.map((value) => [value.runs, value])).values()];
  return [
    make("h2", {}, group.name ?? "A group that nothing reads"),
    faint(`${group.fused ? counted(calls.length, "call") : "One call, left alone"} · in ${group.function}`),
    part("Members", cards(members, (value) => card(valueLink(value), named(value), value.kind))),
    part("Where it ends", cards(members.flatMap((value) => value.cutsOut), cutCard)),
    part("What it could not take in", cards(members.flatMap((value) => value.cutsIn), cutCard)),
    part("How it formed", cards(members.flatMap((value) => value.merges).sort((a, b) => a - b), mergeCard)),
    inputLines(members),
    fusedLines(group),
    distinct.slice(0, MOST_CARDS).map(kernelLines),
  ];
}

function cutPanel(cut) {
  const ends = [values[cut.from], values[cut.to]];
  const reason = records.reasons[cut.code];
  const { advice = reason.advice } = cut;
  const blockers = cut.blocked_by.filter((index) => index !== null).map((index) => values[index]);
  return [
    make("h2", {}, link(valueLink(ends[0]), named(ends[0])), " → ", link(valueLink(ends[1]), named(ends[1]))),
    faint(`Not fused: ${reason.label} · ${cut.bytes_text} through memory`),
    part("Cause", make("p", {}, cut.finding)),
    part("Rule", make("p", {}, reason.rule, " ", make("code", { className: "faint" }, cut.code))),
    part("In the way", blockers.length > 0 && make("p", {}, valueLinks(blockers))),
    part("Kinds", ends.map(kindLine)),
    part("Advice", advice && make("p", {}, advice)),
    part("For a remedy, ask", make("code", {}, `fusescope why FILE ${ends.map(keyOf).join(" ")}`)),
    inputLines(ends),
    ends.map((value) => fusedLines(groupOf(value))),
    [...new Map(ends.map((value) => [value.runs, value])).values()].map(kernelLines),
  ];
}

function mergePanel(index) {
  const merge = merges[index];
  if (!merge) return [make("h2", {}, "No merges"), faint("The partitioner merged nothing.")];
  const go = (target) => (location.hash = mergeLink(target));
  return [
    make("h2", {}, `Merge ${index + 1} of ${merges.length.toLocaleString("en")}`),
    faint("In the partitioner's order. Kernels that are still to form are faded."),
    make("div", { className: "steps" },
      make("button", { disabled: index === 0, onclick: () => go(index - 1) }, "← Previous"),
      make("input", { type: "range", ariaLabel: "Merge", min: 0, max: merges.length - 1, value: index,
        onchange: (event) => go(Number(event.target.value)) }),
      make("button", { disabled: index + 1 === merges.length, onclick: () => go(index + 1) }, "Next →")),
    make("p", {}, merge.text, "."),
    part(`Phase ${merge.phase}`, make("p", {}, `Here ${records.rules[merge.rule]}.`)),
    part("Kinds", [merge.from, merge.to].map((end) => kindLine(values[end]))),
    part("Ends up in", groupOf(values[merge.to]) && groupCard(groupOf(values[merge.to]))),
  ];
}

function missedPanel() {
  const assumed = Object.entries(records.assumed_dims).map(([name, size]) => `${name} = ${size}`);
  const rowCard = (row) => {
    const cut = cuts[row.cuts[0]];
    return card(cutLink(cut), `${values[cut.from].runs} → ${values[cut.to].runs}`, row.total_bytes_text,
      faint(records.reasons[cut.code].label, row.relief && ` (${row.relief})`,
        row.count > 1 && ` · ${row.count} times`, ` · ${cut.function}`));
  };
  return [
    make("h2", {}, "Missed fusions"),
    faint(`${records.saved_bytes_text} stays out of memory, and ${records.passed_bytes_text} goes through it.`,
      records.of_unknown_size > 0 && ` Not in the total: ${counted(records.of_unknown_size, "value")} of unknown size.`,
      assumed.length > 0 && ` Ranked as if ${assumed.join(", ")}.`),
    records.missed.length > 0 ? cards(records.missed, rowCard, 100) : make("p", {}, "No edge is cut."),
  ];
}
