// The editor as a whole. A host gives it `ask`, which takes a request to Python and resolves to the reply.

import { candidateList } from "./candidates.js";
import { button, html, refill, whenLetGo } from "./dom.js";
import { counted } from "./formats.js";
import { cardOverview } from "./overview.js";
import { findingList, historyList, trialFigures } from "./record.js";
import { variablePanel } from "./variable.js";

const SHORTCUTS = [
  ["/", "Search the candidates"],
  ["J, K", "Next or previous candidate"],
  ["C", "Go to the cuts or categories"],
  ["← →, Delete", "Move or remove a cut"],
  ["A", "Type a new cut"],
  ["W", "The whole card, or back"],
  ["R", "Give the reason for the last change"],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo, redo"],
  ["Ctrl+S", "Save"],
];
const BY_URGENCY = ["trial", "checks", "stability"];

export function mountEditor(host, ask, firstVariable = null, onOpen = () => {}) {
  let view = null;
  let checked = null; // the findings, once those of the inner split have joined them
  let wanted = firstVariable;
  let picking = null;
  let drawnWidth = 0;
  let showsCard = false;
  const queue = [];
  // Figures that can wait are fetched only while the analyst's own requests leave Python idle.
  const owed = new Set();
  let isAsking = false;

  const list = candidateList(open);
  const summary = html.div({ class: "summary" }, html.b("Fitting…"));
  const figures = html.div({ class: "figures", "aria-live": "polite" });
  const commands = html.div({ class: "tools", tabindex: -1 });
  const message = html.div({ class: "message", role: "alert" });
  const panel = html.div({ class: "panel" });
  const findings = html.section({ class: "findings", tabindex: -1 });
  const history = html.section({ class: "history", tabindex: -1 });
  const keys = html.details(
    { class: "keys" },
    html.summary({ title: "Keyboard shortcuts", "aria-label": "Keyboard shortcuts" }, "?"),
    html.dl(SHORTCUTS.map(([key, use]) => [html.dt(key), html.dd(use)])),
  );
  const body = html.div(
    { class: "layout" },
    html.header(summary, figures, commands, keys),
    list.node,
    html.main({ tabindex: -1 }, panel),
    html.aside(findings, history),
    message,
  );
  // JupyterLab leaves the keys alone inside an element that is marked so.
  const root = html.div(
    { class: "scorecard-editor", tabindex: -1, "data-lm-suppress-shortcuts": "true", onkeydown },
    body,
  );
  const letGo = whenLetGo(root);
  const actions = { send, open, redraw: drawVariable };
  const undo = () => send({ action: "step", by: -1 });
  const redo = () => send({ action: "step", by: 1 });

  function say(text, kind = "") {
    message.className = `message ${kind}`;
    refill(
      message,
      text && [html.span(text), button("×", () => say(""), { class: "quiet", "aria-label": "Dismiss" })],
    );
  }

  function open(name) {
    showsCard = !view.candidates.some((each) => each.name === name);
    if (!showsCard) wanted = name;
    list.show(view.candidates, wanted);
    if (!queue.some((request) => request.action === "show")) send({ action: "show" });
  }

  function send(request) {
    queue.push(request);
    work();
  }

  async function work() {
    if (isAsking) return;
    isAsking = true;
    while (queue.length || owed.size) {
      const isOwed = !queue.length;
      const request = queue.shift() ?? { action: BY_URGENCY.find((action) => owed.has(action)) };
      owed.delete(request.action);
      root.setAttribute("aria-busy", !isOwed);
      if (!isOwed) say(request.action === "save" ? "Saving the recipe, card and report…" : "");
      try {
        const reply = await ask({ request, shown: wanted, revision: view?.revision ?? null });
        await letGo();
        receive(reply);
      } catch (error) {
        queue.length = 0;
        owed.clear();
        if (view) draw();
        say(error.message, "refused");
      }
    }
    root.setAttribute("aria-busy", false);
    isAsking = false;
  }

  function receive(reply) {
    if (reply.view) {
      if (reply.view.revision !== view?.revision) {
        figures.classList.add("stale");
        owed.add("trial").add("checks");
        checked = null;
      }
      owed.add("stability");
      if (reply.view.variable.name !== view?.variable.name) {
        picking = { chosen: new Set(), filter: "" };
        panel.parentNode.scrollTop = 0;
      }
      view = reply.view;
      if (!queue.some((request) => request.action === "show")) wanted = view.variable.name;
      onOpen(view.variable.name);
      draw();
    }
    if (reply.trial) {
      figures.classList.remove("stale");
      figures.title = reply.trial.method;
      refill(figures, trialFigures(reply.trial));
    }
    if (reply.findings) {
      checked = reply.findings;
      drawFindings();
    }
    if (reply.stability) {
      list.showStability(reply.stability.figures, reply.stability.meaning);
      if (!reply.stability.is_complete) owed.add("stability");
    }
    if (reply.refusal) say(`${reply.refusal} Nothing was changed.`, "refused");
    else if (reply.notice) say(reply.notice);
  }

  function drawVariable() {
    drawnWidth = panel.clientWidth;
    if (!view) return;
    const width = Math.max(drawnWidth, 320);
    refill(panel, showsCard ? cardOverview(view, actions) : variablePanel(view, width, picking, actions));
  }

  function drawFindings() {
    refill(findings, findingList(checked ?? view.findings, view.variable.name, open));
  }

  function toggleCard() {
    showsCard = !showsCard;
    draw();
  }

  function draw() {
    const size = `${counted(view.variables, "variable")}, ${counted(view.bins, "bin")}`;
    refill(summary, html.b(size), html.small(`${counted(view.loans, "loan")} · card ${view.fingerprint}`));
    refill(
      commands,
      button("Whole card", toggleCard, { "aria-pressed": String(showsCard) }),
      button("Undo", undo, { disabled: view.position === 0 }),
      button("Redo", redo, { disabled: view.position === view.history.length }),
      button(view.is_saved ? "Saved" : "Save", () => send({ action: "save" }), {
        class: view.is_saved ? "" : "primary",
        "data-key": "save",
      }),
    );
    list.show(view.candidates, wanted);
    drawVariable();
    drawFindings();
    refill(history, historyList(view, actions));
  }

  function shortcut(event) {
    const key = event.key.toLowerCase();
    const isTyping = event.target.matches("input, select");
    const focus = (selector) => () => root.querySelector(selector)?.focus();
    if (event.ctrlKey || event.metaKey) {
      const hasOwnUndo = event.target.matches("input") && event.target.value !== event.target.defaultValue;
      if (key === "s") return saveNow;
      if (key === "z" && !hasOwnUndo) return event.shiftKey ? redo : undo;
      return key === "y" && !hasOwnUndo && redo;
    }
    if (key === "escape") return isTyping ? focus("main") : () => say("");
    if (isTyping || event.altKey) return null;
    return {
      "/": list.focusSearch,
      j: () => list.step(1),
      k: () => list.step(-1),
      c: focus(".cut, .chip"),
      a: focus('[data-key="add cut"]'),
      w: toggleCard,
      r: focus(".latest .reason"),
    }[key];
  }

  function saveNow() {
    root.focus(); // hands over a reason that is still being typed
    send({ action: "save" });
  }

  function onkeydown(event) {
    const act = view && !event.defaultPrevented && shortcut(event);
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  }

  const resizing = new ResizeObserver(
    () => panel.clientWidth !== drawnWidth && requestAnimationFrame(drawVariable),
  );
  host.append(root);
  resizing.observe(panel);
  send({ action: "show" });
  return { root, unmount: () => resizing.disconnect() };
}
