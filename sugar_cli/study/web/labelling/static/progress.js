// The screen that says how good the model is, and whether to label more.

import { call, state } from "./api.js";
import { errorChart, shareBar } from "./charts.js";
import { byId, counted, make, named, percent, update, whole } from "./dom.js";

export const open = poll;

export async function poll() {
  const { figures, history, least, found } = await call("progress");
  const { labelled, classes, figures_current: isCurrent } = state;
  const width = byId("progress").clientWidth;
  update(byId("progress"), [figures, history, found, labelled, classes, isCurrent, width], () => [
    found && make("div.card.advice", {}, make("h2", {}, "The search"), make("p", {}, found)),
    figures?.error ? assessed(figures, history, width) : waiting(figures, least),
    sharesCard(figures?.shares ?? []),
  ]);
}

function waiting(figures, least) {
  const isEarly = state.labelled < least || state.figures_current;
  const needs = figures?.verdict.label_more ?? `The figures need ${least} labels, in two classes or more.`;
  return make("div.card.advice", {},
    make("h2", {}, isEarly ? "It is too early to tell" : "Testing the model on your labels"),
    make("p", {}, isEarly ? `${needs} You have ${whole(state.labelled)}.` : "The figures appear here when that is done."),
    isEarly ? make("p.buttons", {}, make("a.button.primary", { href: "#label" }, "Label more rows")) : make("progress", { "aria-label": "Testing" }),
  );
}

function assessed({ labels, error, accepted, verdict, cautions }, history, width) {
  const age = state.figures_current ? "" : " Newer figures are on their way.";
  const tile = (title, value, range, text) =>
    make("div.card.tile", {}, make("h2", {}, title), make("p.figure", {}, value, " ", make("small", {}, range)), make("p", {}, text));
  return [
    make("div.card.advice", {},
      make("h2", {}, "Should you label more?"),
      make("p", {}, verdict.label_more),
      make("p.note", {}, `These figures come from ${counted(labels, "label")}.${age}`),
    ),
    cautions.map((text) => make("p.caution", {}, text)),
    tile("Error", percent(error.estimate), `${percent(error.low)} to ${percent(error.high)}`, verdict.quality),
    tile("Can be accepted", percent(accepted), "at 95% accuracy", verdict.accept),
    make("div.card", {},
      make("h2", {}, "The error as the labels grow"),
      make("p.note", {}, history.length > 1 ? "The band is the 95% interval." : "The bar is the 95% interval. More points appear as you label."),
      errorChart(history, width),
    ),
  ];
}

function sharesCard(shares) {
  const counts = new Map(state.classes.map(({ name, count }) => [name, count]));
  const known = shares.filter(({ name }) => counts.has(name));
  const others = state.classes.filter(({ name }) => !known.some((each) => each.name === name));
  const most = Math.max(...known.map(({ high }) => high));
  const heading = (...names) => make("tr", {}, names.map((name) => name && make("th", { scope: "col", colspan: name === "Share" && 2 }, name)));
  const line = (share) =>
    make("tr", {},
      make("th", { scope: "row" }, named(share.name)),
      make("td", {}, whole(counts.get(share.name))),
      known.length > 0 && [
        make("td", {}, "low" in share && [make("b", {}, percent(share.estimate)), " ", make("span.note", {}, `${percent(share.low)} to ${percent(share.high)}`)]),
        make("td.bar", { "aria-hidden": "true" }, "low" in share && shareBar(share, most)),
      ],
    );
  return counts.size > 0 && make("div.card", {},
    make("h2", {}, "The classes"),
    known.length > 0 && make("p.note", {}, "Each share is of the whole table, with its 95% interval."),
    make("table", {},
      make("thead", {}, heading("Class", "Labels", known.length > 0 && "Share")),
      make("tbody", {}, [...known, ...others].map(line)),
    ),
  );
}
