// The list of candidates. Only the rows in sight exist, so its length does not matter.

import { button, choice, html } from "./dom.js";
import { decimals } from "./formats.js";

const ROW_HEIGHT = 42;
const FILTERS = {
  All: () => true,
  "In the card": (each) => each.is_in,
  "Left out": (each) => !each.is_in,
  Edited: (each) => each.is_edited,
  "With findings": (each) => each.severity,
};

export function candidateList(open) {
  const state = { candidates: [], shown: [], measured: new Map(), current: null, filter: "All", order: null };
  const iv = (each) => each.iv ?? state.measured.get(each.name)?.iv;
  const psi = (each) => state.measured.get(each.name)?.psi;
  const orders = {
    Variable: (a, b) => a.label.localeCompare(b.label, undefined, { numeric: true }),
    IV: (a, b) => (iv(b) ?? -1) - (iv(a) ?? -1),
    p: (a, b) => (a.p_value ?? 2) - (b.p_value ?? 2),
    PSI: (a, b) => (psi(b) ?? -1) - (psi(a) ?? -1),
  };
  const prefix = `candidate-${Math.random().toString(36).slice(2)}-`;
  const search = html.input({
    type: "search",
    placeholder: "Search  /",
    "aria-label": "Search the candidates",
    oninput: () => arrange(),
    onkeydown,
  });
  const rows = html.div({ class: "rows" });
  const list = html.div(
    { class: "list", role: "listbox", tabindex: 0, "aria-label": "Candidates", onscroll: draw, onkeydown },
    rows,
  );
  const total = html.small();
  const sorters = Object.keys(orders).map((name) =>
    button(name, () => sortBy(name), { title: `Sort by ${name}` }),
  );

  function sortBy(name) {
    arrange({ order: state.order === name ? null : name });
    for (const sorter of sorters) sorter.setAttribute("aria-pressed", sorter.textContent === state.order);
  }

  function arrange(changes = {}) {
    Object.assign(state, changes);
    const wanted = search.value.trim().toLowerCase();
    const matches = (each) => `${each.name}\n${each.label}\n${each.reason}`.toLowerCase().includes(wanted);
    const isNamed = (each) => each.name.toLowerCase() === wanted;
    state.shown = state.candidates.filter(FILTERS[state.filter]).filter(matches);
    state.shown.sort(orders[state.order] ?? ((a, b) => isNamed(b) - isNamed(a)));
    rows.style.height = `${state.shown.length * ROW_HEIGHT}px`;
    total.textContent = `${decimals(state.shown.length, 0)} of ${decimals(state.candidates.length, 0)}`;
    draw();
  }

  function row(each, index) {
    const attributes = {
      id: prefix + index,
      class: each.is_in ? "row in" : "row",
      role: "option",
      title: `${each.label}: ${each.reason}`,
      "aria-selected": String(each.name === state.current),
      "aria-posinset": index + 1,
      "aria-setsize": state.shown.length,
      onclick: () => select(index),
    };
    const marks = [
      each.is_edited && html.i({ title: "Edited" }, "✎"),
      each.severity && html.i({ class: each.severity, title: "Has a finding" }, "▲"),
    ];
    const figures = [decimals(iv(each), 3), each.p_words, state.measured.get(each.name)?.psi_words ?? "–"];
    const node = html.div(
      attributes,
      html.b(html.span(each.label), marks),
      figures.map((text) => html.span(text)),
      html.small(`${each.is_in ? "In" : "Out"}: ${each.reason}`),
    );
    node.style.top = `${index * ROW_HEIGHT}px`;
    return node;
  }

  function draw() {
    const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - 5);
    const count = Math.ceil(Math.max(list.clientHeight, 800) / ROW_HEIGHT) + 10;
    rows.replaceChildren(
      ...state.shown.slice(first, first + count).map((each, index) => row(each, first + index)),
    );
    list.setAttribute("aria-activedescendant", prefix + position());
  }

  function position() {
    return state.shown.findIndex((each) => each.name === state.current);
  }

  function select(wanted) {
    if (!state.shown.length) return;
    const index = Math.max(0, Math.min(wanted, state.shown.length - 1));
    const top = index * ROW_HEIGHT;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
    open(state.shown[index].name);
  }

  function onkeydown(event) {
    const distance = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (distance) select(position() + distance);
    else if (event.key === "Enter" && event.target === search) {
      select(0);
      list.focus();
    } else return;
    event.preventDefault();
  }

  const filters = Object.keys(FILTERS).map((name) => [name, name]);
  const label = { "aria-label": "Which candidates to list" };
  const filter = choice(filters, "All", (name) => arrange({ filter: name }), label);
  return {
    node: html.nav(
      { "aria-label": "Candidates" },
      html.div({ class: "tools" }, search, filter),
      html.div({ class: "sorters" }, sorters),
      list,
      total,
    ),
    focusSearch: () => search.focus(),
    step: (distance) => select(position() + distance),
    show: (candidates, current) => arrange({ candidates, current }),
    showStability(figures, meaning) {
      sorters.at(-1).title = meaning;
      arrange({ measured: new Map(Object.entries(figures)) });
    },
  };
}
