// The screen on which rows are labelled, one at a time.

import { call, onState, state } from "./api.js";
import { byId, counted, fill, keyCap, make, named, percent, update } from "./dom.js";
import { isComposing, isUndo } from "./keys.js";
import { Picker } from "./picker.js";
import { rowView } from "./row.js";
import { canUndo, take, undo } from "./steps.js";

const picker = new Picker(byId("picker"), answer);
let row = null;

export async function open() {
  show((await call("next")).next);
  picker.focus();
}

export function onKey(event) {
  if (picker.onKey(event)) return true;
  if (!picker.isEmpty || isComposing(event)) return false;
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
  const action = isUndo(event) ? stepBack : isPlain && { ArrowLeft: stepBack, ArrowRight: skip }[event.key];
  if (action && !event.repeat) action();
  return Boolean(action);
}

async function answer(label) {
  const reply = row && (await take("answer", { row: row.row, label }));
  if (!reply) return false;
  const replaced = reply.replaced && [", in place of ", named(reply.replaced), " from elsewhere"];
  show(reply.next, ["Saved as ", named(reply.label), replaced]);
  return true;
}

async function skip() {
  const reply = row && (await take("skip", { row: row.row }));
  if (reply) show(reply.next, "Skipped");
}

async function stepBack() {
  const reply = await undo();
  if (reply) show(reply.next, reply.label ? ["Undid ", named(reply.label)] : "Undone");
}

function show(next, message = "") {
  if (next?.row !== row?.row) scrollTo(0, 0);
  row = next;
  fill(byId("row"), row ? rowView(row, badge()) : nothingLeft());
  byId("row").dataset.row = row?.row ?? "";
  fill(byId("guess"), row && guess());
  fill(byId("last"), message);
  byId("picker").hidden = byId("guess").hidden = byId("skip").disabled = !row;
  byId("undo").disabled = !canUndo();
  picker.guesses = row?.guesses.map(({ name }) => name) ?? [];
  picker.draw();
}

const badge = () =>
  row.random ? make("span.badge", {}, "Drawn at random") : make("span.badge.chosen", {}, "Chosen for you");

function guess() {
  const [first, second] = row.guesses;
  const button = (kind, lead, { name, probability }, key) =>
    make(kind, { type: "button", title: name, click: (event) => picker.onClick(event, name) },
      make("span.note", {}, lead), named(name), make("span.count", {}, percent(probability)), keyCap(key));
  if (!first) return make("p.note", {}, whyNoGuess());
  return [button("button.first", "Guess", first, "↵"), second && button("button.second", "or", second, "⇧↵")];
}

function whyNoGuess() {
  if (!state.classes.length) return "Name the class of this row, and press Enter. Each new class gets a key.";
  if (state.classes.length < 2) return "The model starts to guess once there are two classes.";
  if (row.random) return "No guess is shown here, because random rows check the model.";
  return "The model has no guess for this row yet.";
}

const nothingLeft = () =>
  make("div.done", {},
    make("h2", {}, state.skipped ? "No row is left to show" : "Every row has a label"),
    state.skipped > 0 && make("p", {}, `You skipped ${counted(state.skipped, "row")}. Review lists them.`),
    make("p.buttons", {}, make("a.button", { href: "#review" }, "Review"), make("a.button.primary", { href: "#finish" }, "Finish")),
  );

onState(({ classes, notices, activity, standing }) => {
  picker.setClasses(classes);
  update(byId("notices"), notices, () => notices.map((text) => make("p.caution", {}, text)));
  update(byId("standing"), [standing, activity], () => [
    standing && make("a", { href: "#progress" }, standing),
    activity && make("span", {}, activity.title, make("progress", { value: activity.done, "aria-label": activity.title })),
  ]);
});
byId("skip").addEventListener("click", () => skip().then(() => picker.focus()));
byId("undo").addEventListener("click", () => stepBack().then(() => picker.focus()));
