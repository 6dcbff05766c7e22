// Picking a class: by its key, by typing its name, or by a click. It also makes new classes.

import { fill, keyCap, make, named, update, whole } from "./dom.js";
import { classKeyOf, classKeys, isComposing } from "./keys.js";
import { isSameName, matching } from "./matching.js";

const FEW_CLASSES = 10;
const BRIEF_NAME = 11; // two such fit side by side
const DOUBLE_CLICK_MS = 250;
const hasKeyboard = matchMedia("(pointer: fine)");

export class Picker {
  classes = [];
  guesses = [];
  active = -1;

  /** `onPick` gets a name, and resolves to whether it was saved. */
  constructor(place, onPick) {
    this.onPick = onPick;
    this.list = make("div.classes", { id: `${place.id}-list`, role: "listbox", "aria-label": "Classes" });
    // An input method needs a focused field, so the keys are read in this one.
    this.box = make("input", {
      role: "combobox",
      "aria-label": "Find or add a class",
      "aria-controls": this.list.id,
      "aria-expanded": "true",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      enterkeyhint: "done",
      maxlength: 200,
      dir: "auto",
      input: () => this.reset(this.box.value),
      compositionend: () => this.pickByKey(this.box.value.normalize("NFKC")),
    });
    fill(place, this.box, this.list);
  }

  get isEmpty() {
    return !this.box.value;
  }

  focus() {
    if (hasKeyboard.matches) this.box.focus({ preventScroll: true });
  }

  setClasses(classes) {
    this.classes = classes;
    this.keys = classKeys(classes.map((each) => each.name));
    this.box.placeholder = classes.length ? "Type to find or add a class" : "Type a class for this row";
    this.draw();
  }

  reset(text = "") {
    if (this.box.value !== text) this.box.value = text;
    this.active = text.trim() ? 0 : -1;
    this.draw();
  }

  /** Returns whether the key was one of the picker's. */
  onKey(event) {
    if (isComposing(event)) return false;
    const isTyping = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    const inBox = event.target === this.box;
    const inControl = !inBox && event.target.matches("a, button, summary");
    if (this.isEmpty && this.pickByKey(classKeyOf(event), event.repeat)) return true;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const last = this.options.length - 1;
      this.active = Math.min(Math.max(this.active + (event.key === "ArrowDown" ? 1 : -1), -1), last);
      this.box.focus({ preventScroll: true });
      this.draw();
    } else if (event.key === "Enter" && !inControl) {
      const name = this.options[this.active]?.name ?? (this.isEmpty ? this.guesses[Number(event.shiftKey)] : null);
      if (name && !event.repeat) this.pick(name);
    } else if (event.key === "Escape" && !(this.isEmpty && this.active < 0)) {
      this.reset();
    } else {
      if (isTyping && !(inControl && event.key === " ")) this.box.focus({ preventScroll: true });
      return false;
    }
    return true;
  }

  pickByKey(key, isRepeat = false) {
    const [name] = [...this.keys].find(([, own]) => own && own === key) ?? [];
    if (name && !isRepeat) this.pick(name);
    return Boolean(name);
  }

  /** The second click of a double click would label a row that nobody has read. */
  onClick(event, name) {
    if (event.detail > 1 && event.timeStamp - this.clickedAt < DOUBLE_CLICK_MS) return;
    this.clickedAt = event.timeStamp;
    this.pick(name);
  }

  async pick(name) {
    const typed = this.box.value;
    this.reset();
    if (hasKeyboard.matches) this.focus();
    else this.box.blur();
    if (!(await this.onPick(name)) && this.isEmpty) this.reset(typed);
  }

  draw() {
    const typed = this.box.value.trim();
    this.options = typed ? matching(this.classes, typed) : this.classes;
    if (typed && !this.classes.some(({ name }) => isSameName(name, typed))) {
      this.options = [...this.options, { name: typed, isNew: true }];
    }
    const shown = [this.options, this.active, this.guesses, this.isEmpty];
    update(this.list, shown, () => this.options.map((each, place) => this.option(each, place)));
    this.list.classList.toggle("many", this.classes.length > FEW_CLASSES && !typed);
    this.list.classList.toggle("brief", this.classes.every(({ name }) => name.length <= BRIEF_NAME));
    const active = this.list.children[this.active];
    this.box.setAttribute("aria-activedescendant", active?.id ?? "");
    active?.scrollIntoView({ block: "nearest" });
  }

  option({ name, description, count, isNew }, place) {
    const isActive = place === this.active;
    const key = isActive ? "↵" : this.isEmpty && this.keys.get(name);
    return make(
      name === this.guesses[0] ? "div.option.guessed" : "div.option",
      {
        id: `${this.list.id}-${place}`,
        role: "option",
        "aria-selected": String(isActive),
        title: description ? `${name}: ${description}` : name,
        mousedown: (event) => event.preventDefault(),
        click: (event) => this.onClick(event, name),
      },
      key ? keyCap(key) : make("span.no-key"),
      make("span.words", {}, isNew && "New class: ", named(name), description && make("small", { dir: "auto" }, description)),
      count > 0 && make("span.count", { "aria-hidden": "true" }, whole(count)),
    );
  }
}
