// Which key stands for which class. Keys go by their place, so they work in any keyboard layout.

const DIGITS = [..."1234567890"];
const KEYS = [...DIGITS, ...DIGITS.map((digit) => `⇧${digit}`)];

/** A map from classes to keys. A class that is named like a key, such as a rating, gets that key. */
export function classKeys(names) {
  if (names.length > KEYS.length && names.some((name) => /^\d/.test(name))) return new Map();
  const free = KEYS.filter((key) => !names.includes(key));
  return new Map(names.map((name) => [name, DIGITS.includes(name) ? name : free.shift()]));
}

export function classKeyOf(event) {
  if (event.ctrlKey || event.altKey || event.metaKey) return null;
  if (DIGITS.includes(event.key)) return event.key;
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  return digit ? (event.shiftKey ? "⇧" : "") + digit : null;
}

/** Whether an input method has the key, as when Enter confirms a Japanese word. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export function isUndo(event) {
  const isZ = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === "z" : event.code === "KeyZ";
  return isZ && (event.ctrlKey || event.metaKey) && !event.shiftKey;
}
