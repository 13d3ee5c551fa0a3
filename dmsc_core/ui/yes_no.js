// The next sentence depends on the last answer, so keys typed ahead wait here and go one by one.
const LOST_AFTER_MS = 5000;
const BUTTONS = [
  ["Yes", "y", "primary"],
  ["No", "n", "primary"],
  ["Skip", "s", ""],
  ["Undo", "u", ""],
];

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const old = parentElement.querySelector(".root");
  const form = old?.form_.subject === data.subject ? old.form_ : { subject: data.subject, waiting: [], sent: null };
  const root = make("div", "root form");
  root.form_ = form;
  root.dataset.turn = data.turn;
  const allowed = (action) => (action === "Undo" ? data.canUndo : data.sentence !== null);

  function sendNext() {
    while (form.sent !== data.turn && form.waiting.length) {
      const action = form.waiting.shift();
      if (!allowed(action)) continue;
      form.sent = data.turn;
      form.last = { click: { action, turn: data.turn }, at: Date.now() };
      setTriggerValue("click", form.last.click);
    }
    root.style.opacity = form.sent === data.turn ? 0.55 : 1;
  }

  function act(action) {
    // One may be lost with the connection. The server takes each turn once, so it can go again.
    if (form.sent === data.turn && Date.now() - form.last.at > LOST_AFTER_MS) {
      form.last.at = Date.now();
      setTriggerValue("click", form.last.click);
      return;
    }
    form.waiting.push(action);
    sendNext();
  }

  const buttons = BUTTONS.map(([action, key, className]) => {
    const button = make("button", className, action, make("kbd", "", key.toUpperCase()));
    button.onclick = (event) => event.detail < 2 && act(action); // a double click is one answer
    button.disabled = !allowed(action);
    return button;
  });
  const quiet = (text) => make("span", "quiet", text);
  const text =
    data.sentence === null
      ? make("div", "text", "Nothing is left to ask about.")
      : make("div", "text", quiet(data.before), make("mark", "", data.sentence), quiet(data.after));
  text.dir = "auto";
  text.style.cssText = `--ink:${data.colour};--strength:.2;min-height:8.5rem`;
  root.append(text, make("div", "choices actions", ...buttons));
  old ? old.replaceWith(root) : parentElement.append(root);
  sendNext();

  document.removeEventListener("keydown", old?.onKey_);
  root.onKey_ = (event) => {
    const typing = event.composedPath()[0].closest?.("input, textarea, select, [contenteditable]");
    const found = BUTTONS.find(([, key]) => key === event.key?.toLowerCase());
    if (!found || !root.isConnected || typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(found[0]);
  };
  document.addEventListener("keydown", root.onKey_);
  return () => document.removeEventListener("keydown", root.onKey_);
}
