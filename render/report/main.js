/* The address is the page's state: a click or a key changes it, and this shows what it names. */

const panes = [new Pane("before"), new Pane("after")];
const panel = document.getElementById("panel");
const foldButton = document.getElementById("fold");
const canUnfold = document.getElementById("unfolded").hasChildNodes();
const PARTS = ".op, .value, .group, .cut, .stub, .heading";
let isUnfolded = false;
let mergeIndex = null;

/* A selection has its panel, the value that it is about, and a way to mark it in a picture, which
 * answers with the part to bring into view. */

const selectValue = (value) => ({
  content: valuePanel(value),
  subject: value,
  mark(pane) {
    const part = pane.partOf(value) ?? (groupOf(value) && pane.partOfGroup(groupOf(value)));
    pane.mark(part);
    return part;
  },
});

const selectGroup = (group) => ({
  content: groupPanel(group),
  subject: membersOf(group).at(-1),
  mark(pane) {
    pane.mark(pane.partOfGroup(group));
    return pane.partOfGroup(group);
  },
});

const selectCut = (cut) => ({
  content: cutPanel(cut),
  subject: values[cut.to],
  mark(pane) {
    const lines = pane.partsOfCut(cut);
    for (const line of lines) line.classList.add("chosen");
    for (const end of [cut.from, cut.to]) pane.mark(pane.partOf(values[end]));
    for (const index of cut.blocked_by)
      if (index !== null) pane.mark(pane.partOf(values[index]), "blocker");
    return lines[0] ?? pane.partOf(values[cut.to]);
  },
});

function selectMerge(number) {
  mergeIndex = Math.max(0, Math.min(merges.length, Math.floor(number) || 1) - 1);
  const merge = merges[mergeIndex];
  return {
    content: mergePanel(mergeIndex),
    tab: "merge",
    subject: merge && values[merge.to],
    mark(pane) {
      if (!merge) return null;
      const begun = new Set(merges.slice(0, mergeIndex + 1).map((earlier) => values[earlier.to].group));
      for (const part of pane.svg.querySelectorAll(".group, .heading")) {
        const member = valueByAddress.get(part.dataset.to);
        if (member && groupOf(member)?.fused && !begun.has(member.group)) part.classList.add("is-ahead");
      }
      for (const index of merge.between) pane.mark(pane.partOf(values[index]), "related");
      for (const index of [merge.from, merge.to]) pane.mark(pane.partOf(values[index]));
      return pane.partOf(values[merge.to]);
    },
  };
}

function lookUp(escapedAddress) {
  try {
    return valueByAddress.get(decodeURIComponent(escapedAddress));
  } catch {
    return undefined;
  }
}

function readSelection() {
  const [sort, argument = ""] = location.hash.slice(1).split("=");
  const [first, second] = argument.split(",").map(lookUp);
  const cut = sort === "cut" && first?.cutsOut.find((candidate) => values[candidate.to] === second);
  mergeIndex = null;
  if (cut) return selectCut(cut);
  if (sort === "call" && first) return selectValue(first);
  if (sort === "kernel" && first && groupOf(first)) return selectGroup(groupOf(first));
  if (sort === "merge") return selectMerge(Number(argument));
  if (sort === "help") return { content: document.getElementById("help").content.cloneNode(true), tab: "help" };
  return { content: missedPanel(), tab: "missed" };
}

function foldNote(value) {
  const drawn = value && panes[0].partOf(value)?.dataset.name;
  if (!drawn || drawn === keyOf(value)) return null;
  return make("p", { className: "card faint" }, `This is in a repeat, where the pictures show ${drawn} for it. `,
    make("button", { onclick: () => setUnfolded(true) }, "Unfold"));
}

function show() {
  const selection = readSelection();
  panel.replaceChildren(make("div", {}, foldNote(selection.subject), selection.content));
  panel.scrollTop = 0;
  for (const tab of document.querySelectorAll("nav a"))
    tab.classList.toggle("current", tab.id === `tab-${selection.tab}`);
  foldButton.hidden = !canUnfold;
  foldButton.textContent = isUnfolded ? "Fold repeats" : "Unfold repeats";
  for (const pane of panes) {
    pane.clear();
    pane.reveal(selection.mark?.(pane));
  }
}

/* `place` is a value to keep in view. */
function setUnfolded(wanted, place) {
  if (!canUnfold) return;
  isUnfolded = wanted;
  panes[0].setUnfolded(wanted);
  show();
  if (place) panes[0].reveal(panes[0].partOf(place));
}

/* The address of a part of a picture. An edge that passes a field or alias is part of a cut that
 * ends further on, so the producer's first cut stands in. */
function linkOfPart(part) {
  const [named, from, to] = ["name", "from", "to"].map((key) => valueByAddress.get(part.dataset[key]));
  if (part.matches(".cut")) {
    const cut = from?.cutsOut.find((candidate) => values[candidate.to] === to) ?? from?.cutsOut[0];
    return cut && cutLink(cut);
  }
  if (part.matches(".group, .heading")) return from && groupOf(from) && groupLink(groupOf(from));
  return named && valueLink(named);
}

for (const pane of panes) {
  pane.frame.addEventListener("click", (event) => {
    event.preventDefault();
    const part = pane.dragged > 4 ? null : event.target.closest(PARTS);
    const repeats = [...pane.svg.querySelectorAll(".repeat")].map(({ dataset }) => dataset.name);
    if (part?.matches(".heading:not([data-from])") && repeats.includes(part.dataset.name))
      setUnfolded(true, valueByAddress.get(part.dataset.name));
    else if (part) location.hash = linkOfPart(part) || location.hash;
  });
}

const stepMerge = (step) => (location.hash = mergeLink(
  mergeIndex === null ? 0 : Math.max(0, Math.min(merges.length - 1, mergeIndex + step))));
const zoomBoth = (factor) => panes.forEach((pane) => pane.zoomTo(pane.scale * factor));

document.addEventListener("keydown", (event) => {
  const action = {
    "/": () => searchBox.select(),
    "+": () => zoomBoth(1.25),
    "=": () => zoomBoth(1.25),
    "-": () => zoomBoth(0.8),
    0: () => panes.forEach((pane) => pane.fit()),
    n: () => stepMerge(1),
    p: () => stepMerge(-1),
    u: () => setUnfolded(!isUnfolded),
    "?": () => (location.hash = "#help"),
    Escape: () => (location.hash = "#missed"),
    ...(mergeIndex !== null && { ArrowRight: () => stepMerge(1), ArrowLeft: () => stepMerge(-1) }),
  }[event.key];
  if (!action || event.target.matches("#search, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

document.getElementById("panes").onchange = ({ target }) => {
  for (const { section } of panes) section.hidden = ![section.id, "both"].includes(target.value);
  for (const pane of panes) pane.fit(LEAST_READABLE);
  show();
};
foldButton.onclick = () => setUnfolded(!isUnfolded);
window.addEventListener("hashchange", show);
show();
