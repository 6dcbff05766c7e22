// The drawings on the screen of progress, in SVG.

import { fill, percent, whole } from "./dom.js";

const HEIGHT = 240;
const MARGIN = { left: 42, right: 16, top: 12, bottom: 42 };
const CARD_PADDING = 50;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, ...children);
}

/** Round numbers from 0 to at least `most`, in about `count` steps. */
function ticks(most, count) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most / count, 1)));
  const step = power * [1, 2, 5, 10].find((size) => size * power * count >= most);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, place) => place * step);
}

export function errorChart(history, cardWidth) {
  const width = cardWidth - CARD_PADDING;
  const across = ticks(history.at(-1).labels + 1, width > 500 ? 10 : 5);
  const up = ticks(Math.max(...history.map(({ high }) => high), 1), 5);
  const x = (labels) => MARGIN.left + ((width - MARGIN.left - MARGIN.right) * labels) / across.at(-1);
  const y = (error) => MARGIN.top + (HEIGHT - MARGIN.top - MARGIN.bottom) * (1 - error / up.at(-1));
  const points = (part) => history.map((point) => `${x(point.labels)},${y(point[part])}`);
  const told = ({ labels, estimate, low, high }) =>
    `${percent(estimate)} (${percent(low)} to ${percent(high)}) with ${whole(labels)} labels`;
  const last = history.at(-1);
  return shape("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": history.map(told).join("; ") },
    up.map((error) => [
      shape("line", { class: "rule", x1: x(0), x2: x(across.at(-1)), y1: y(error), y2: y(error) }),
      shape("text", { x: x(0) - 8, y: y(error) + 4, "text-anchor": "end" }, `${error}%`),
    ]),
    across.map((labels) => shape("text", { x: x(labels), y: y(0) + 18, "text-anchor": "middle" }, whole(labels))),
    shape("text", { x: x(across.at(-1) / 2), y: HEIGHT - 4, "text-anchor": "middle" }, "Labels"),
    shape("polygon", { class: "band", points: [...points("high"), ...points("low").reverse()].join(" ") }),
    shape("line", { class: "range", x1: x(last.labels), x2: x(last.labels), y1: y(last.low), y2: y(last.high) }),
    shape("polyline", { class: "curve", points: points("estimate").join(" ") }),
    history.map((point) => shape("circle", { cx: x(point.labels), cy: y(point.estimate), r: 4 }, shape("title", {}, told(point)))),
  );
}

export function shareBar({ estimate, low, high }, most) {
  const x = (share) => `${(100 * share) / most}%`;
  return shape("svg", { height: 14 },
    shape("rect", { class: "band", width: x(estimate), height: 14, rx: 2 }),
    shape("line", { class: "range", x1: x(low), x2: x(high), y1: 7, y2: 7 }),
  );
}
