/* One picture: moving, zooming, unfolding, and marks around its parts. */

const SVG = "http://www.w3.org/2000/svg";
const LEAST_READABLE = 0.7;

class Pane {
  constructor(id) {
    this.section = document.getElementById(id);
    this.frame = this.section.querySelector(".picture");
    this.pictures = { folded: this.frame.querySelector("svg") };
    this.svg = this.pictures.folded;
    this.fit(LEAST_READABLE);
    this.listen();
  }

  get size() {
    return this.svg.viewBox.baseVal;
  }

  /* A picture that is too wide at the scale `least` is centred on its first call. */
  fit(least = 0) {
    const { frame } = this;
    this.zoomTo(Math.max(least, Math.min(1.1, (frame.clientWidth - 16) / this.size.width)));
    const box = (this.svg.querySelector(".op") ?? this.svg).getBoundingClientRect();
    const view = frame.getBoundingClientRect();
    frame.scrollBy((box.left + box.right - view.left - view.right) / 2, 0);
  }

  /* The point at `x`, `y` of the frame stays where it is. */
  zoomTo(wanted, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const scale = Math.max(0.05, Math.min(4, wanted));
    const ratio = this.scale ? scale / this.scale : 1;
    const margin = Math.max(0, (this.frame.clientWidth - this.size.width * (this.scale ?? 1)) / 2);
    const left = (this.frame.scrollLeft + x - margin) * ratio - x;
    const top = this.frame.scrollTop > 0 ? (this.frame.scrollTop + y) * ratio - y : 0;
    this.scale = scale;
    this.svg.setAttribute("width", this.size.width * scale);
    this.svg.setAttribute("height", this.size.height * scale);
    this.frame.scrollTo(left, top);
  }

  listen() {
    const { frame } = this;
    frame.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top } = frame.getBoundingClientRect();
      const factor = Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150);
      this.zoomTo(this.scale * factor, event.clientX - left, event.clientY - top);
    }, { passive: false });
    frame.addEventListener("pointerdown", () => (this.dragged = 0));
    frame.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1 || event.pointerType !== "mouse") return;
      this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      frame.scrollBy(-event.movementX, -event.movementY);
    });
    const button = (text, title, onclick) => make("button", { title, ariaLabel: title, onclick }, text);
    this.section.append(make("div", { className: "zoom" },
      button("+", "Zoom in", () => this.zoomTo(this.scale * 1.25)),
      button("−", "Zoom out", () => this.zoomTo(this.scale / 1.25)),
      button("fit", "Fit the width", () => this.fit())));
  }

  /* The whole picture is parsed only when it is first asked for. */
  setUnfolded(isUnfolded) {
    if (isUnfolded && !this.pictures.unfolded) {
      const holder = document.createElement("template");
      holder.innerHTML = document.getElementById("unfolded").textContent;
      this.pictures.unfolded = holder.content.querySelector("svg");
    }
    const svg = this.pictures[isUnfolded ? "unfolded" : "folded"];
    if (svg === this.svg) return;
    this.clear();
    this.svg.replaceWith(svg);
    this.svg = svg;
    this.zoomTo(this.scale);
  }

  /* Key -> the part that draws that value, or that stands for it in a repeat. */
  get parts() {
    if (!this.svg.parts) {
      this.svg.parts = new Map();
      for (const part of this.svg.querySelectorAll(".op[data-name], .value[data-name]"))
        for (const key of [part.dataset.name, ...(part.dataset.also?.split(" ") ?? [])])
          if (!this.svg.parts.has(key)) this.svg.parts.set(key, part);
    }
    return this.svg.parts;
  }

  partOf(value) {
    return this.parts.get(keyOf(value));
  }

  partOfGroup(group) {
    const part = membersOf(group).map((value) => this.partOf(value)).findLast(Boolean);
    this.svg.outlines ??= new Map([...this.svg.querySelectorAll(".group")].map(
      (outline) => [valueByAddress.get(outline.dataset.to)?.group, outline]));
    return this.svg.outlines.get(valueByAddress.get(part?.dataset.name)?.group) ?? part;
  }

  partsOfCut(cut) {
    const [from, to] = [cut.from, cut.to].map((index) => this.partOf(values[index])?.dataset.name);
    return [...this.svg.querySelectorAll(".cut")].filter(
      ({ dataset }) => dataset.from === from && dataset.to === to);
  }

  clear() {
    for (const mark of this.svg.querySelectorAll(".mark")) mark.remove();
    for (const part of this.svg.querySelectorAll(".chosen, .is-ahead"))
      part.classList.remove("chosen", "is-ahead");
  }

  mark(part, manner = "") {
    if (!part) return;
    const { x, y, width, height } = part.getBBox();
    const mark = document.createElementNS(SVG, "rect");
    const attributes = { x: x - 3, y: y - 3, width: width + 6, height: height + 6, rx: 8 };
    for (const [name, value] of Object.entries(attributes)) mark.setAttribute(name, value);
    mark.setAttribute("class", `mark ${manner}`);
    this.svg.append(mark);
  }

  /* Centres a part, unless it is in view already. */
  reveal(part) {
    if (!part) return;
    const box = part.getBoundingClientRect();
    const view = this.frame.getBoundingClientRect();
    const shift = (start, end, viewStart, viewEnd) =>
      start >= viewStart && end <= viewEnd ? 0 : (start + end - viewStart - viewEnd) / 2;
    this.frame.scrollBy(
      shift(box.left, box.right, view.left, view.right),
      shift(box.top, box.bottom, view.top, view.bottom));
  }
}
