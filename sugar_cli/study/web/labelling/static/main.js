// Moving between the screens, and keeping in touch with the server.

import { call, onState } from "./api.js";
import { byId, whole } from "./dom.js";
import * as finish from "./finish.js";
import * as label from "./label.js";
import * as progress from "./progress.js";
import * as review from "./review.js";

const SCREENS = { label, progress, review, finish };
const POLL_MS = 1000;
const current = () => (Object.hasOwn(SCREENS, location.hash.slice(1)) ? location.hash.slice(1) : "label");
let isOpen = false;

/** A lost connection is shown only while it lasts, and never hides that an answer was not saved. */
async function inTouch(work) {
  const alert = byId("alert");
  try {
    await work();
    if (alert.dataset.passing) alert.textContent = "";
  } catch (error) {
    if (alert.textContent) return;
    alert.textContent = error.message;
    alert.dataset.passing = "yes";
  }
}

async function open() {
  isOpen = false;
  for (const name of Object.keys(SCREENS)) {
    byId(name).hidden = name !== current();
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === current() ? "page" : null;
  }
  await SCREENS[current()].open();
  isOpen = true;
}

async function poll() {
  await inTouch(isOpen ? (SCREENS[current()].poll ?? (() => call("state"))) : open);
  setTimeout(poll, POLL_MS);
}

onState(({ title, labelled, rows }) => {
  byId("title").textContent = title;
  byId("tally").textContent = `${whole(labelled)} of ${whole(rows)} labelled`;
  document.title = `${title} · sugar label`;
});
addEventListener("hashchange", () => {
  document.querySelector("dialog[open]")?.close();
  scrollTo(0, 0);
  inTouch(open);
});
addEventListener("keydown", (event) => {
  if (isOpen && SCREENS[current()].onKey?.(event)) event.preventDefault();
});
poll();
