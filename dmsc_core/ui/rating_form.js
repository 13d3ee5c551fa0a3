// Answers stay in the browser until saved, so that typing never waits for the server.
function make(tag, className, text) {
  const element = document.createElement(tag);
  element.className = className;
  if (text !== undefined) element.textContent = text;
  return element;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const old = parentElement.querySelector(".root");
  const id = `${data.row}:${data.turn}`;
  const form = old?.form_.id === id ? old.form_ : { id, answers: { ...data.answers }, active: 0, sent: false };
  const root = make("div", "root form");
  root.form_ = form;
  root.dataset.turn = id;
  old ? old.replaceWith(root) : parentElement.append(root);
  const last = data.aspects.length - 1;
  const hasHints = data.aspects.some((aspect) => aspect.hint !== null);

  function send(action) {
    const allowed = { save: Object.keys(form.answers).length > 0, skip: true, undo: data.canUndo };
    if (form.sent || !allowed[action]) return;
    form.sent = true;
    setTriggerValue("click", { action, row: data.row, answers: form.answers });
    draw();
  }

  function answer(line, value, toggle) {
    const { k } = data.aspects[line];
    if (toggle && form.answers[k] === value) delete form.answers[k];
    else form.answers[k] = value;
    form.active = Math.min(line + 1, last);
    draw();
  }

  function fillRest(value) {
    for (const aspect of data.aspects) if (value(aspect) !== null) form.answers[aspect.k] ??= value(aspect);
    draw();
  }
  const acceptHints = () => fillRest((aspect) => aspect.hint);
  const silenceRest = () => fillRest(() => "none");

  function button(text, key, className, onclick, disabled) {
    const element = make("button", className, text);
    if (key) element.append(make("kbd", "", key));
    element.onclick = onclick;
    element.disabled = disabled || form.sent;
    return element;
  }

  const lines = make("div", "lines");

  function draw() {
    const rows = data.aspects.map((aspect, line) => {
      const { k } = aspect;
      const row = make("div", line === form.active ? "line active" : "line");
      row.style.setProperty("--ink", aspect.colour);
      const name = make("span", "name");
      name.append(make("span", "dot"), aspect.name);
      const choices = make("div", "choices");
      for (const { value, text } of aspect.choices) {
        const classes = [form.answers[k] === value && "given", aspect.hint === value && "hint"];
        const choice = button(text, "", classes.filter(Boolean).join(" "), () => answer(line, value, true));
        choice.setAttribute("aria-label", `${aspect.name}: ${text}`);
        choice.setAttribute("aria-pressed", form.answers[k] === value);
        choices.append(choice);
      }
      row.append(name, choices);
      return row;
    });
    const actions = make("div", "choices actions");
    actions.append(button("Save", "Enter", "primary", () => send("save"), !Object.keys(form.answers).length));
    if (hasHints) actions.append(button("Accept the rest", "A", "", acceptHints));
    if (last > 0) actions.append(button("No others", "O", "", silenceRest));
    actions.append(button("Skip", "S", "", () => send("skip")), button("Undo", "U", "", () => send("undo"), !data.canUndo));
    const scrolled = lines.scrollTop;
    lines.replaceChildren(...rows);
    root.replaceChildren(lines, actions, make("div", "quiet", data.keys + (hasHints ? " Dashes show the model's guess." : "")));
    const { offsetTop, offsetHeight } = rows[form.active];
    lines.scrollTop = Math.min(offsetTop, Math.max(scrolled, offsetTop + offsetHeight - lines.clientHeight));
  }

  function onKey(event) {
    const typing = event.composedPath()[0].closest?.("input, textarea, select, [contenteditable]");
    if (typing || event.ctrlKey || event.metaKey || event.altKey || form.sent) return;
    const { k, choices } = data.aspects[form.active];
    const choice = choices.find(({ key }) => key === event.key.toLowerCase());
    const move = (step) => ((form.active = Math.max(0, Math.min(last, form.active + step))), draw());
    const action = choice
      ? () => answer(form.active, choice.value)
      : {
          o: silenceRest,
          a: acceptHints,
          s: () => send("skip"),
          u: () => send("undo"),
          enter: () => send("save"),
          arrowdown: () => move(1),
          arrowup: () => move(-1),
          backspace: () => (delete form.answers[k], draw()),
        }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  draw();
  document.removeEventListener("keydown", old?.onKey_);
  root.onKey_ = (event) => root.isConnected && onKey(event);
  document.addEventListener("keydown", root.onKey_);
  return () => document.removeEventListener("keydown", root.onKey_);
}
