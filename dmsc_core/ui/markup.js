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
  if (element.classList.contains("save")) element.onclick = () => savePng(element.previousSibling, element.name);
  return element;
}

// The browser draws the picture, since it has fonts for every script and the server may have none.
function savePng(cloud, name) {
  const [scale, { width, height }] = [3, cloud.viewBox.baseVal];
  const canvas = Object.assign(document.createElement("canvas"), { width: scale * width, height: scale * height });
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, width, height);
  for (const word of cloud.children) {
    const style = getComputedStyle(word);
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    pen.fillStyle = style.getPropertyValue("--ink");
    pen.fillText(word.textContent, ...["x", "y", "textLength"].map((name) => word.getAttribute(name)));
  }
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: name }).click();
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
