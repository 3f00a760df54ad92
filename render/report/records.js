/* The records that the C code made, indexed for the page. Nothing here decides anything. */

const records = JSON.parse(document.getElementById("records").textContent);
const { values, groups, cuts, merges } = records;

const countIn = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key);

/* What the pictures and the command line call a value. A name that is bound twice has its line. */
const nameCounts = new Map();
const fullName = (value) => `${value.function}:${value.name}`;
const keyOf = (value) => fullName(value) + (nameCounts.get(fullName(value)) > 1 ? `@${value.line ?? 0}` : "");
for (const value of values) countIn(nameCounts, fullName(value));

/* A binding goes by its key in the address too, with a count if even the line is shared. */
const keyCounts = new Map();
const valueByAddress = new Map();
values.forEach((value, index) => {
  const count = countIn(keyCounts, keyOf(value));
  value.address = keyOf(value) + (count > 1 ? `~${count}` : "");
  valueByAddress.set(value.address, value);
  Object.assign(value, { index, cutsIn: [], cutsOut: [], merges: [] });
});
for (const cut of cuts) {
  values[cut.from].cutsOut.push(cut);
  values[cut.to].cutsIn.push(cut);
}
merges.forEach((merge, index) => values[merge.from].merges.push(index));

const membersOf = (group) => group.values.map((index) => values[index]);
const groupOf = (value) => (value.group === null ? null : groups[value.group]);
const functionByName = new Map(records.functions.map((item) => [item.name, item]));

/* The address of each thing that can be selected. A kernel goes by its first member. */
const escaped = (value) => encodeURIComponent(value.address).replace(/%3A|%40/g, decodeURIComponent);
const valueLink = (value) => `#call=${escaped(value)}`;
const groupLink = (group) => `#kernel=${escaped(values[group.values[0]])}`;
const cutLink = (cut) => `#cut=${escaped(values[cut.from])},${escaped(values[cut.to])}`;
const mergeLink = (index) => `#merge=${index + 1}`;

/* The lines `first` to `last` of the input or of the fused module, with their numbers. */
function linesOf(listing, first, last) {
  listing.lines ??= listing.text.split("\n");
  return listing.lines
    .slice(first - listing.first_line, last - listing.first_line + 1)
    .map((text, offset) => ({ number: first + offset, text }));
}
