const SVG = "http://www.w3.org/2000/svg";

function build(node, send, inSvg) {
  if (typeof node === "string") return document.createTextNode(node);
  const svg = inSvg || node.tag === "svg";
  const element = svg ? document.createElementNS(SVG, node.tag) : document.createElement(node.tag);
  for (const [name, value] of Object.entries(node.attributes)) element.setAttribute(name, value);
  for (const child of node.children) element.append(build(child, send, svg));
  if (node.click !== null) {
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", "0");
    element.onclick = (event) => {
      event.stopPropagation();
      if (!String(element.getRootNode().getSelection?.() ?? "")) send(node.click);
    };
    element.onkeydown = (event) => event.key === "Enter" && element.onclick(event);
  }
  if (element.classList.contains("selectable")) watchDrags(element, send);
  if (element.classList.contains("save")) element.onclick = () => save(element);
  return element;
}

function save(button) {
  const { picture } = button.dataset;
  const canvas = picture ? drawText(JSON.parse(picture), button.parentNode) : drawCloud(button.previousSibling);
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: button.name }).click();
}

// The browser draws the picture, since it has fonts for every script and the server may have none.
function whitePen(width, height) {
  const scale = Math.min(3, 16000 / height); // browsers refuse a taller canvas
  const canvas = Object.assign(document.createElement("canvas"), { width: scale * width, height: scale * height });
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, width, height);
  return pen;
}

function drawCloud(cloud) {
  const pen = whitePen(cloud.viewBox.baseVal.width, cloud.viewBox.baseVal.height);
  for (const word of cloud.children) {
    const style = getComputedStyle(word);
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    pen.fillStyle = style.getPropertyValue("--ink");
    pen.fillText(word.textContent, ...["x", "y", "textLength"].map((name) => word.getAttribute(name)));
  }
  return pen.canvas;
}

// The text is laid out unseen, and each word is drawn where the browser put it.
function drawText(node, parent) {
  const box = parent.appendChild(build(node, null, false));
  box.style.cssText = "position:fixed;top:0;left:0;width:720px;padding:24px;visibility:hidden;color:#1c2330";
  const origin = box.getBoundingClientRect();
  const pen = whitePen(origin.width, origin.height);
  pen.translate(-origin.x, -origin.y);
  for (const mark of box.querySelectorAll("mark")) {
    pen.fillStyle = getComputedStyle(mark).backgroundColor;
    for (const { x, y, width, height } of mark.getClientRects()) pen.fillRect(x, y, width, height);
  }
  const [texts, range] = [document.createTreeWalker(box, NodeFilter.SHOW_TEXT), new Range()];
  const words = new Intl.Segmenter(undefined, { granularity: "word" });
  const write = (part, index) => {
    range.setStart(texts.currentNode, index);
    range.setEnd(texts.currentNode, index + part.length);
    const [first, wrapped] = range.getClientRects();
    const letters = [...part.matchAll(/./gsu)];
    if (wrapped && letters.length > 1) letters.forEach((letter) => write(letter[0], index + letter.index));
    else if (first) pen.fillText(part, first.x, first.y + pen.measureText(part).fontBoundingBoxAscent);
  };
  while (texts.nextNode()) {
    const style = getComputedStyle(texts.currentNode.parentNode);
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    pen.fillStyle = style.color;
    for (const { segment, index } of words.segment(texts.currentNode.data)) write(segment, index);
  }
  box.remove();
  return pen.canvas;
}

// Each word carries its Python offsets, since JavaScript's differ after an emoji.
function watchDrags(element, send) {
  let pressed = null;
  const wordOf = (event) => event.target.closest("[data-start]");
  element.onmousedown = (event) => (pressed = wordOf(event));
  element.onmouseup = (event) => {
    const released = wordOf(event);
    if (!pressed || !released || pressed === released) return;
    const edges = [pressed, released].flatMap((w) => [+w.dataset.start, +w.dataset.end]);
    send({ span: [Math.min(...edges), Math.max(...edges)] });
  };
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = build(data, (value) => setTriggerValue("click", value), false);
  root.classList.add("root");
  const old = parentElement.querySelector(".root");
  const [view, scrolled] = [old?.dataset.view, old?.scrollTop];
  old ? old.replaceWith(root) : parentElement.append(root);
  if (!root.dataset.view) return;
  // A box that scrolls opens at what matters in it, and stays put until it shows something else.
  const wanted = root.querySelector(".passage, mark.chosen") ?? root.querySelector("mark");
  const top = wanted ? wanted.offsetTop - root.clientHeight / 3 : 0;
  root.scrollTop = view === root.dataset.view ? scrolled : top;
}
