// Categories as chips, to drag or send between groups.

import { choice, field, html } from "./dom.js";
import { binColour, counted, percent } from "./formats.js";

const MOST_CHIPS = 24;
const NEW_GROUP = null;

/** `picking` outlives a redraw: it holds the chosen categories and the text that filters the chips. */
export function groupBoard(variable, picking, edit, redraw) {
  const groups = variable.bins.map((bin, index) => [bin, index]).filter(([bin]) => bin.is_ordinary);
  const chosenWith = (category) => (picking.chosen.has(category) ? [...picking.chosen] : [category]);
  let dragged = [];

  function send(categories, to) {
    picking.chosen.clear();
    if (categories.length) edit("move", categories, to);
  }

  function onChipKey(event, each) {
    const position = groups.findIndex(([, index]) => index === each.bin);
    const digit = /^[1-9]$/.test(event.key) ? Number(event.key) - 1 : undefined;
    const wanted = digit ?? { ArrowUp: position - 1, ArrowDown: position + 1, n: groups.length }[event.key];
    const beside = {
      ArrowLeft: event.target.previousElementSibling,
      ArrowRight: event.target.nextElementSibling,
    }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (beside) beside.focus();
    else if (event.key === " " || event.key === "Enter") event.target.click();
    else if (wanted >= 0 && wanted !== position)
      send(chosenWith(each.start), groups[wanted]?.[0].label ?? NEW_GROUP);
    else return;
    event.preventDefault();
  }

  function chip(each, position) {
    const attributes = {
      role: "button", // Firefox does not drag a real button.
      class: "chip",
      draggable: "true",
      tabindex: position ? -1 : 0,
      title: `${each.words}\n${counted(each.count, "loan")}, ${percent(each.bad_rate)} bad`,
      "data-key": `chip ${each.start}`,
      "aria-pressed": String(picking.chosen.has(each.start)),
      onkeydown: (event) => onChipKey(event, each),
      onclick: () => {
        if (!picking.chosen.delete(each.start)) picking.chosen.add(each.start);
        redraw();
      },
      ondragstart: (event) => {
        dragged = chosenWith(each.start);
        event.dataTransfer.setData("text/plain", each.words);
      },
    };
    return html.span(attributes, html.span(each.words), html.small(percent(each.bad_rate)));
  }

  function zone(to, ...content) {
    const attributes = {
      class: "group",
      ondragover: (event) => {
        event.preventDefault();
        event.currentTarget.classList.add("over");
      },
      ondragleave: (event) => event.currentTarget.classList.remove("over"),
      ondrop: (event) => {
        event.preventDefault();
        event.currentTarget.classList.remove("over");
        const isInPlace = (category) =>
          variable.classes.some((each) => each.start === category && variable.bins[each.bin].label === to);
        send(
          dragged.filter((category) => !isInPlace(category)),
          to,
        );
      },
    };
    return html.div(attributes, content);
  }

  function group([bin, index]) {
    const wanted = picking.filter.toLowerCase();
    const members = variable.classes.filter(
      (each) => each.bin === index && each.words.toLowerCase().includes(wanted),
    );
    const commonest = new Set(members.toSorted((a, b) => b.count - a.count).slice(0, MOST_CHIPS));
    const hidden = members.length - commonest.size;
    return zone(
      bin.label,
      binBadge(bin, index),
      html.div(
        { class: "chips" },
        members.filter((each) => commonest.has(each)).map(chip),
        hidden > 0 && html.small(`${hidden} more: find them by name`),
      ),
    );
  }

  const targets = [
    [undefined, `Move ${picking.chosen.size} chosen to…`],
    ...groups.map(([bin, index]) => [bin.label, `Group ${index + 1}`]),
    [NEW_GROUP, "A new group"],
  ];
  const find = (text) => {
    picking.filter = text;
    redraw();
  };
  return html.div(
    { class: "board" },
    html.div(
      { class: "tools" },
      variable.classes.length > 20 &&
        field(picking.filter, find, { placeholder: "Find a category", "aria-label": "Find a category" }),
      picking.chosen.size > 0 &&
        choice(targets, undefined, (to) => send([...picking.chosen], to), {
          "aria-label": "Move the chosen categories",
        }),
      html.small(
        "Drag a category, or choose several first (click or Space). Keys: ↑ ↓ or a group’s number move it, N makes a group.",
      ),
    ),
    groups.map(group),
    zone(NEW_GROUP, html.small("Drop here for a new group")),
  );
}

export function binBadge(bin, index) {
  const badge = html.span({ class: "badge" }, String(index + 1));
  badge.style.background = binColour(bin, index);
  return badge;
}
