// The screen from which the labelled table and the model are downloaded.

import { call, request, state } from "./api.js";
import { byId, counted, make, whole } from "./dom.js";
import { showProblem } from "./steps.js";

const buttons = document.querySelectorAll("[data-download]");
const toast = byId("preparing");
let files;

export async function open() {
  toast.hidden = true;
  await poll();
}

export async function poll() {
  const { accepted, ...reply } = await call("finish");
  files = reply.files;
  const texts = {
    "label-column": state.label,
    "answers-file": reply.answers,
    "predict-command": reply.predict,
    "fit-command": reply.fit,
    makeup: makeup(accepted),
  };
  for (const [id, text] of Object.entries(texts)) {
    if (byId(id).textContent !== text) byId(id).textContent = text;
  }
}

function makeup(accepted) {
  const { labelled, rows, classes } = state;
  if (labelled === rows) return `All ${whole(rows)} rows have a label from a person.`;
  const own = `Of the ${counted(rows, "row")}, ${whole(labelled)} ${labelled === 1 ? "has" : "have"} a label from a person.`;
  if (classes.length < 2) return `${own} The model labels the others once there are two classes.`;
  const part = accepted === 100 ? "all" : accepted ? `about ${Math.min(Math.round(accepted), 99)}%` : "none";
  const sure = accepted == null ? "" : `, and ${part} of those can be accepted without reading`;
  return `${own} The model labels the other ${whole(rows - labelled)}${sure}.`;
}

async function download(kind) {
  const say = (text) => (toast.querySelector("p").textContent = text);
  toast.hidden = false;
  say("Training on all your answers. The download starts when that is done.");
  try {
    const address = URL.createObjectURL(await (await request("download", { kind })).blob());
    make("a", { href: address, download: files[kind] }).click();
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
    say(`${files[kind]} is ready.`);
    byId("alert").textContent = "";
  } catch (error) {
    toast.hidden = true;
    showProblem(`Nothing was downloaded. ${error.message}`);
  }
}

for (const button of buttons) {
  button.addEventListener("click", async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true"; // unlike `disabled`, it leaves the focus where it is
    await download(button.dataset.download);
    button.ariaDisabled = null;
  });
}
