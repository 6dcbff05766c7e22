// Talking to the server. The address of the page holds the token, so relative ones do too.

const PATIENCE_MS = 15_000;

sessionStorage.tab ??= crypto.randomUUID();
const listeners = [];

/** What every reply says about the study as a whole. */
export let state = null;

export const onState = (listener) => listeners.push(listener);

export async function request(path, body = {}, signal = undefined) {
  let response;
  try {
    response = await fetch(`api/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ tab: sessionStorage.tab, ...body }),
      signal,
    });
  } catch {
    throw new Error("The server does not respond. If it has stopped, run the same command again.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function call(path, body = {}) {
  const reply = await (await request(path, body, AbortSignal.timeout(PATIENCE_MS))).json();
  if (!state || reply.state.serial > state.serial) {
    state = reply.state;
    listeners.forEach((listener) => listener(state));
  }
  return reply;
}
