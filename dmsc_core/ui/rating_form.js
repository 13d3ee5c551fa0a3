// Answers stay in the browser until the server says that it has them, so typing never waits and a
// restart loses nothing. Keys typed meanwhile wait here for the next review.
const SLOW_MS = 4000;
const FIELDS = "input:not([type=checkbox], [type=radio], [type=file]), textarea, select, [contenteditable]";

function make(tag, className, text) {
  const element = document.createElement(tag);
  element.className = className;
  if (text !== undefined) element.textContent = text;
  return element;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const form = (window.ratingForm ??= { answers: {}, keys: [], sent: null });
  const old = parentElement.querySelector(".root");
  const root = make("div", "root form");
  root.dataset.turn = `${data.row}:${data.turn}`;
  old ? old.replaceWith(root) : parentElement.append(root);
  const last = data.aspects.length - 1;
  const hasHints = data.aspects.some((aspect) => aspect.hint !== null);
  const lines = make("div", "lines");

  // The server takes each token once, so it can go again. Each try restarts the page: wait longer.
  function transmit(wait = SLOW_MS) {
    clearTimeout(form.timer);
    setTriggerValue("click", form.sent);
    form.timer = setTimeout(() => form.retry(2 * wait), wait);
  }

  form.retry = (wait) => {
    if (!form.sent || !root.isConnected) return;
    form.warning = "Not saved yet: the server has not answered. Keep this tab open, and it is sent again.";
    draw();
    if (wait > 2 * SLOW_MS) transmit(Math.min(wait, 15 * SLOW_MS));
    else form.timer = setTimeout(() => form.retry(2 * wait), wait);
  };

  function send(action) {
    const allowed = { save: Object.keys(form.answers).length > 0, skip: true, undo: data.canUndo };
    if (form.sent || !allowed[action]) return;
    const { row, id, seen } = data;
    form.sent = { token: `${Date.now()}:${Math.random()}`, action, row, id, seen, answers: form.answers };
    form.warning = "";
    transmit();
    draw();
  }

  function change(edit) {
    edit();
    form.typed = true;
    draw();
  }

  const answer = (line, value, toggle) =>
    change(() => {
      const { k } = data.aspects[line];
      if (toggle && form.answers[k] === value) delete form.answers[k];
      else form.answers[k] = value;
      form.active = Math.min(line + 1, last);
    });
  const fillRest = (value) =>
    change(() => data.aspects.forEach((aspect) => value(aspect) !== null && (form.answers[aspect.k] ??= value(aspect))));
  const acceptHints = () => fillRest((aspect) => aspect.hint);
  const silenceRest = () => fillRest(() => "none");

  function button(text, key, className, act, disabled) {
    const element = make("button", className, text);
    if (key) element.append(make("kbd", "", key));
    element.onclick = (event) => event.detail < 2 && act(); // a double click is one answer
    element.disabled = disabled || Boolean(form.sent);
    return element;
  }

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
    const warnings = [data.refusal, form.warning].filter(Boolean).map((text) => {
      const warning = make("div", "quote", text);
      warning.setAttribute("role", "alert");
      warning.style.setProperty("--ink", "#d99a16");
      return warning;
    });
    const scrolled = lines.scrollTop;
    lines.replaceChildren(...rows);
    root.replaceChildren(lines, actions, ...warnings, make("div", "quiet", data.keys + (hasHints ? " Dashes show the model's guess." : "")));
    const { offsetTop, offsetHeight } = rows[Math.min(form.active, last)];
    lines.scrollTop = Math.min(offsetTop, Math.max(scrolled, offsetTop + offsetHeight - lines.clientHeight));
  }

  const move = (step) => ((form.active = Math.max(0, Math.min(last, form.active + step))), draw());
  const commands = {
    o: silenceRest,
    a: acceptHints,
    s: () => send("skip"),
    u: () => send("undo"),
    enter: () => send("save"),
    arrowdown: () => move(1),
    arrowup: () => move(-1),
    backspace: () => change(() => delete form.answers[data.aspects[form.active].k]),
  };

  function press(key) {
    if (form.sent) return form.keys.push(key);
    const choice = data.aspects[form.active].choices.find((one) => one.key === key);
    return choice ? answer(form.active, choice.value) : commands[key]?.();
  }

  // Enter saves, whatever was clicked last. Only a control that was reached with Tab keeps it.
  function onKey(event) {
    const key = event.key?.toLowerCase() ?? "";
    const target = event.composedPath()[0];
    form.tabbed ||= key === "tab";
    if (!root.isConnected || target.closest?.(FIELDS) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!(key in commands || /^[0-9n]$/.test(key))) return;
    if (key === "enter" && form.tabbed && target.closest?.("button, a, summary, [role=button]")) return;
    event.preventDefault();
    event.stopPropagation();
    form.tabbed = false;
    if (!event.repeat || key.startsWith("arrow")) press(key);
  }

  function catchUp() {
    const answered = form.sent?.token === data.token;
    const waiting = form.sent && !answered;
    if (!waiting && (answered || form.id !== data.id)) {
      clearTimeout(form.timer);
      const lost = !answered && form.typed ? "The review changed before you saved, so your ratings of it were not saved." : "";
      Object.assign(form, { id: data.id, answers: { ...data.answers }, active: 0, sent: null, typed: false, warning: lost });
    }
    if (form.keys.length && (!old || (answered && data.refusal))) {
      form.keys = [];
      form.warning = "The keys that you typed ahead, for the next review, were not used.";
    }
    if (waiting && (form.sitting !== data.sitting || !old)) transmit();
    // After choosing a scale, its box would keep the keys.
    if (form.sitting !== data.sitting && document.activeElement?.role === "combobox") document.activeElement.blur();
    form.sitting = data.sitting;
    draw();
    form.keys.splice(0).forEach(press);
  }

  form.listening?.abort();
  const { signal } = (form.listening = new AbortController());
  window.addEventListener("keydown", onKey, { capture: true, signal });
  window.addEventListener("pointerdown", () => (form.tabbed = false), { capture: true, signal });
  window.addEventListener("beforeunload", (event) => form.sent && root.isConnected && event.preventDefault(), { signal });
  catchUp();
}
