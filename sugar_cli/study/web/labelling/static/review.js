// The screen that lists the labels, with the doubtful ones first.

import { call, onState, state } from "./api.js";
import { correct, onCorrectionKey } from "./correct.js";
import { byId, counted, fill, make, named, percent, update } from "./dom.js";
import { isUndo } from "./keys.js";
import { rename } from "./rename.js";
import { picture, rowName } from "./row.js";
import { showProblem, take, undo } from "./steps.js";

const PAGE = 60;
const SOURCES = { table: "in the table", random: "random", chosen: "chosen" };
const [list, toast] = [byId("answers"), byId("changed")];
let wanted = PAGE;
let asked = 0;
let listed = { items: [] };

export async function open() {
  toast.hidden = true;
  wanted = PAGE;
  await load();
}

/** The list is not reordered under the user's hands: it waits only for its first check. */
export async function poll() {
  await call("state", { wants_figures: true });
  if (!listed.checked && state.figures_current && !list.contains(document.activeElement)) await load();
}

export function onKey(event) {
  if (byId("correct").open) return onCorrectionKey(event);
  if (!isUndo(event) || event.target.matches("input") || byId("rename").open) return false;
  stepBack();
  return true;
}

async function load() {
  const mine = ++asked;
  const filter = { text: byId("search").value, label: byId("of-class").value, show: byId("show").value };
  const reply = await call("review", { ...filter, count: wanted });
  if (mine !== asked) return;
  listed = reply;
  list.classList.toggle("grid", listed.items.some((item) => item.fields[0]?.kind === "picture"));
  fill(list, listed.items.map(entry));
  byId("more").hidden = listed.items.length === listed.total;
  byId("found").textContent = summary(filter.show === "skipped" ? "skipped row" : "label");
}

const reload = () => load().catch((error) => showProblem(error.message));

function summary(noun) {
  if (noun !== "label" || !state.labelled) return `${counted(listed.total, noun)}.`;
  const doubts = listed.doubtful
    ? `The model doubts ${listed.doubtful}, listed first. Often it is the model that is wrong.`
    : "";
  return `${counted(listed.total, noun)}. ${doubts} ${listed.checked ? "" : "The latest labels are still being checked."}`;
}

function entry(item) {
  const button = (kind, action, ...words) =>
    make(kind, { type: "button", click: action, "aria-describedby": `about-${item.row}` }, words);
  const give = (label) => async () => changed(item, await take("answer", { row: item.row, label, review: true }));
  const change = async () => changed(item, await correct(item));
  const { doubt } = item;
  return make(doubt ? "li.card.doubtful" : "li.card", { "data-row": item.row },
    make("div.excerpt", { id: `about-${item.row}`, click: () => getSelection().isCollapsed && change() }, excerpt(item)),
    make("div.verdict", {},
      button("button.label", change, item.label ? named(item.label) : "Give a label"),
      doubt && make("p.doubt", {},
        button("button", give(doubt.name), "Change to ", named(doubt.name), ` (${percent(doubt.probability)})`),
        button("button", give(item.label), "Keep"),
      ),
    ),
  );
}

function excerpt(item) {
  const ofKind = (kind) => item.fields.filter((field) => field.kind === kind && field.value);
  const cells = ofKind("short").map(({ name, value }) => make("span", {}, make("bdi.note", {}, name), " ", make("bdi", {}, value), " "));
  return [
    ofKind("picture").slice(0, 1).map((field) => picture(item, field, "small")),
    make("p.note", { title: item.id }, rowName(item), item.origin && ` · ${SOURCES[item.origin]}`),
    ofKind("text").map(({ value }) => make("p.words", { dir: "auto" }, value)),
    cells.length > 0 && make("p.words.short", {}, cells),
  ];
}

/** The entry keeps its place, so that the keyboard can go on from it. */
function changed(item, reply) {
  if (!reply) return;
  const now = entry(reply.item);
  list.querySelector(`[data-row="${item.row}"]`)?.replaceWith(now);
  now.querySelector("button").focus({ preventScroll: true });
  say([rowName(item), reply.label ? [" is saved as ", named(reply.label), "."] : " now has no label."]);
}

function say(message, canUndo = true) {
  toast.hidden = false;
  fill(toast.querySelector("p"), message);
  toast.querySelector("button").hidden = !canUndo;
}

async function stepBack() {
  if (!(await undo())) return;
  say("Undone.", false);
  reload();
}

onState(({ classes }) => {
  const select = byId("of-class");
  const [names, chosen] = [classes.map(({ name }) => name), select.value];
  update(select, names, () => [make("option", { value: "" }, "All classes"), names.map((name) => new Option(name, name))]);
  if (select.value !== chosen) select.value = names.includes(chosen) ? chosen : "";
  byId("start-rename").disabled = !names.length;
});
for (const id of ["search", "of-class", "show"]) {
  byId(id).addEventListener("input", () => {
    wanted = PAGE;
    reload();
  });
}
byId("more").addEventListener("click", async () => {
  wanted += PAGE;
  await reload();
  list.children[wanted - PAGE]?.querySelector("button").focus();
});
byId("start-rename").addEventListener("click", async () => {
  const done = await rename(byId("of-class").value);
  if (!done) return;
  say([named(done.old), " is now ", named(done.label), "."]);
  reload();
});
toast.querySelector("button").addEventListener("click", stepBack);
