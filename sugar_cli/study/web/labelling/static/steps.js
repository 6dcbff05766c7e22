// The steps that change the answers. The page moves on only once the server has saved one.

import { call } from "./api.js";
import { byId } from "./dom.js";

// A tab undoes only its own steps, also after a reload.
const storeKey = `steps ${location.pathname}`;
const taken = JSON.parse(sessionStorage[storeKey] ?? "[]");
const MOST_UNDONE = 500;
let saving = false;

export const canUndo = () => taken.length > 0;

export function showProblem(text) {
  const place = document.querySelector("dialog[open] .problem") ?? byId("alert");
  place.textContent = text;
  delete place.dataset.passing;
}

/** The server's reply, or null. A key that comes during a save was not meant for the next row. */
export async function take(path, body) {
  if (saving) return null;
  saving = true;
  try {
    const reply = await call(path, body);
    if (path === "undo") taken.pop();
    else taken.push(reply.step);
    sessionStorage[storeKey] = JSON.stringify(taken.slice(-MOST_UNDONE));
    byId("alert").textContent = "";
    return reply;
  } catch (error) {
    showProblem(`${path === "answer" ? "The answer" : "That"} was not saved. ${error.message}`);
    return null;
  } finally {
    saving = false;
  }
}

export const undo = async () => (canUndo() ? take("undo", { step: taken.at(-1) }) : null);
