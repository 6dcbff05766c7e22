// The dialog that shows a whole row, and changes or removes its label.

import { call, onState } from "./api.js";
import { byId, fill, named } from "./dom.js";
import { Picker } from "./picker.js";
import { rowView } from "./row.js";
import { showProblem, take } from "./steps.js";

const dialog = byId("correct");
const picker = new Picker(byId("correct-picker"), save);
let row, saved;

export const onCorrectionKey = (event) => picker.onKey(event);

/** Resolves to the server's reply, or to null if nothing was changed. */
export async function correct(item) {
  try {
    ({ row } = await call("row", { row: item.row }));
  } catch (error) {
    showProblem(error.message);
    return null;
  }
  saved = null;
  fill(byId("correct-row"), rowView(row));
  fill(byId("correct-now"), item.label ? ["Its label is ", named(item.label), "."] : "It has no label.");
  fill(dialog.querySelector(".problem"));
  byId("remove").disabled = !item.label;
  picker.reset();
  dialog.showModal();
  picker.focus();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return saved;
}

async function save(label) {
  const reply = await take("answer", { row: row.row, label, review: true });
  if (!reply) return false;
  saved = reply;
  dialog.close();
  return true;
}

onState(({ classes }) => picker.setClasses(classes));
byId("remove").addEventListener("click", () => save(null));
