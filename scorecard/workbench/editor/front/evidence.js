// The small charts that show whether the bins hold: on the held-out loans, and period by period.

import { gridLines, intervalMark, rateMark } from "./chart.js";
import { svg } from "./dom.js";
import { FEW_LOANS, binColour, clipped, counted, credibleRates, percent, rateAxis } from "./formats.js";

const SMALL = { left: 42, right: 8, top: 8, rates: 128, shares: 166, height: 184 };

function smallChart(width, label, axis, ...marks) {
  const grid = gridLines(axis, SMALL.left, width - SMALL.right);
  return svg.svg({ width, height: SMALL.height, role: "img", "aria-label": label }, grid, marks);
}

/** Each bin's bad rate on the loans outside the inner split, beside that on the held-out ones. */
export function heldOutChart(bins, width) {
  const rates = [
    ...bins.map((bin) => bin.others.bad_rate ?? 0),
    ...credibleRates(bins.map((bin) => bin.held_out)),
  ];
  const axis = rateAxis([0, ...rates], SMALL.shares, SMALL.top);
  const step = (width - SMALL.left - SMALL.right) / bins.length;
  const marks = bins.map((bin, index) => {
    const x = SMALL.left + (index + 0.5) * step;
    const half = Math.min(0.35 * step, 22);
    const { others, held_out: held } = bin;
    const words = `${bin.words}\nInner split: ${percent(held.bad_rate)} of ${counted(held.count, "loan")}\nThe others: ${percent(others.bad_rate)}`;
    const top = axis.y(others.bad_rate ?? 0);
    return svg.g(
      { class: "held" },
      svg.title(words),
      svg.rect({
        x: x - half,
        width: 2 * half,
        y: top,
        height: SMALL.shares - top,
        fill: binColour(bin, index),
      }),
      intervalMark(x, held, 3.5, axis),
      svg.text({ x, y: SMALL.shares + 14 }, index + 1),
    );
  });
  return smallChart(width, "Bad rate of each bin on held-out loans", axis, marks);
}

/** A line of bad rates per bin, over a strip of the bins' shares. */
export function periodChart(bins, periods, width) {
  const axis = rateAxis(credibleRates(bins.flatMap((bin) => bin.periods)), SMALL.rates, SMALL.top);
  const step = (width - SMALL.left - SMALL.right) / periods.length;
  const middle = (index) => SMALL.left + (index + 0.5) * step;
  const stacked = periods.map(() => SMALL.shares);
  const series = bins.map((bin, position) => {
    const colour = binColour(bin, position);
    const line = bin.periods.flatMap((each, index) =>
      each.bad_rate == null ? [] : `${middle(index)},${axis.y(each.bad_rate)}`,
    );
    const marks = bin.periods.map((each, index) => {
      const height = (each.share ?? 0) * (SMALL.shares - SMALL.rates - 8);
      stacked[index] -= height;
      const words = `${periods[index]}: ${bin.words}\n${counted(each.count, "loan")} (${percent(each.share)}), ${percent(each.bad_rate)} bad`;
      return svg.g(
        { fill: colour, color: colour },
        svg.title(words),
        svg.rect({ x: middle(index) - 0.45 * step, width: 0.9 * step, y: stacked[index], height }),
        each.bad_rate != null && rateMark(middle(index), each.bad_rate, 2.2, axis),
      );
    });
    const isThin = bin.rows < FEW_LOANS * periods.length;
    return svg.g(
      { class: isThin ? "series thin" : "series" },
      svg.polyline({ points: line.join(" "), stroke: colour }),
      marks,
    );
  });
  const every = Math.ceil(64 / step);
  const names = periods.map(
    (name, index) =>
      index % every === 0 && svg.text({ x: middle(index), y: SMALL.shares + 14 }, clipped(name, 9)),
  );
  const caption = svg.text({ x: SMALL.left - 4, y: SMALL.shares - 10, class: "end" }, "share");
  return smallChart(width, "Bad rate and share of each bin by period", axis, series, names, caption);
}
