// Building the page. Users' text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

/** An element from "tag.class.class". Attributes and children that are false or null are left out. */
export function make(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A user's name for something. It keeps its own direction, and may wrap after an underscore. */
export const named = (text) =>
  make("bdi.name", {}, text.split(/(?<=_)/).map((part, place) => [place > 0 && make("wbr"), part]));
export const keyCap = (key) => make("kbd", { "aria-hidden": "true" }, key);

export const whole = (number) => Math.round(number).toLocaleString("en");
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Rounding must not make a share look like certainty. */
export function percent(value) {
  if (value > 99 && value < 100) return "over 99%";
  return `${value > 0 && value < 5 ? value.toFixed(1) : Math.round(value)}%`;
}

const drawnFrom = new WeakMap();

/** Redraws only if the data has changed, so that focus and selections are kept. */
export function update(element, data, draw) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(element) !== text) fill(element, draw(data));
  drawnFrom.set(element, text);
}
