/* Finding a kernel, an operator or a binding by a part of its name. */

const MOST_MATCHES = 50;
const searchBox = document.getElementById("search");
const matchList = document.getElementById("matches");

/* Whole names first, then names that start so, then the rest; each in the module's order. */
function findMatches(query) {
  const tiers = [[], [], []];
  const offer = (names, match) => {
    const lowered = names.filter(Boolean).map((name) => name.toLowerCase());
    const tier = [(name) => name === query, (name) => name.startsWith(query), (name) => name.includes(query)]
      .findIndex((fits) => lowered.some(fits));
    tiers[tier]?.push(match);
  };
  for (const group of groups)
    if (group.fused && group.name)
      offer([group.name], () => link(groupLink(group), group.name,
        make("span", { className: "faint" }, ` kernel of ${keyOf(values[group.values[0]])}`)));
  for (const value of values)
    offer([value.name, value.runs, value.layer, query.includes(":") && keyOf(value)], () =>
      link(valueLink(value), named(value),
        make("span", { className: "faint" }, ` in ${value.function} ${value.layer ?? ""}`)));
  return tiers.flat();
}

function chooseMatch(index) {
  const options = [...matchList.querySelectorAll("a")];
  options.forEach((option, i) => (option.ariaSelected = i === (index + options.length) % options.length));
  matchList.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest" });
}

function showMatches() {
  const query = searchBox.value.trim().toLowerCase();
  const matches = query ? findMatches(query) : [];
  const options = matches.slice(0, MOST_MATCHES).map((makeLink) => Object.assign(makeLink(), { role: "option" }));
  matchList.replaceChildren(...options);
  if (matches.length === 0) matchList.append(faint("Nothing has such a name."));
  if (matches.length > MOST_MATCHES) matchList.append(faint(`and ${matches.length - MOST_MATCHES} more`));
  matchList.hidden = !query;
  chooseMatch(0);
}

searchBox.addEventListener("input", showMatches);
searchBox.addEventListener("focus", showMatches);
searchBox.addEventListener("blur", () => (matchList.hidden = true));
searchBox.addEventListener("keydown", (event) => {
  const options = [...matchList.querySelectorAll("a")];
  const current = options.findIndex((option) => option.ariaSelected === "true");
  if (event.key === "ArrowDown") chooseMatch(current + 1);
  else if (event.key === "ArrowUp") chooseMatch(current - 1);
  else if (event.key === "Enter") options[current]?.click();
  else if (event.key === "Escape") searchBox.blur();
  else return;
  event.preventDefault();
});
/* The box keeps the focus until the click has happened. */
matchList.addEventListener("mousedown", (event) => event.preventDefault());
matchList.addEventListener("click", () => searchBox.blur());
