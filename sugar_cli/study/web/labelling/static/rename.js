// The dialog that renames a class, or merges it into another.

import { state } from "./api.js";
import { byId, counted, fill, named } from "./dom.js";
import { isSameName } from "./matching.js";
import { take } from "./steps.js";

const [dialog, oldName, newName] = ["rename", "old-name", "new-name"].map(byId);
let saved;

/** Resolves to the `old` name and the new `label`, or to null if nothing was changed. */
export async function rename(first) {
  const options = () => state.classes.map(({ name }) => new Option(name, name));
  fill(oldName, options());
  fill(byId("class-names"), options());
  fill(dialog.querySelector(".problem"));
  if (first) oldName.value = first;
  newName.value = "";
  saved = null;
  describe();
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return saved;
}

function describe() {
  const own = state.classes.find(({ name }) => name === oldName.value);
  const other = state.classes.find((each) => each !== own && isSameName(each.name, newName.value));
  byId("do-rename").textContent = other ? "Merge" : "Rename";
  fill(byId("rename-effect"),
    `This changes ${counted(own?.count ?? 0, "label")}`,
    other && [", which join the ", String(other.count), " of ", named(other.name)],
    ". You can undo it.",
  );
}

dialog.addEventListener("input", describe);
dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  const reply = await take("rename", { old: oldName.value, label: newName.value });
  if (!reply) return;
  saved = { old: oldName.value, label: reply.label };
  dialog.close();
});
byId("cancel-rename").addEventListener("click", () => dialog.close());
