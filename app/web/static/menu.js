// One of a game's menus, and what its values mean.

import { make } from "./dom.js";

function worded(value) {
  return value === true ? "on" : value === false ? "off" : (value ?? "any");
}

function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? make("code", "", part) : part));
}

// While a menu has the focus, the keys are its own. It gives them back to the game when its list
// closes, and at Enter or Escape.
export class Menu {
  #typedIn = false;

  constructor(name, choice, onChange) {
    this.choice = choice;
    this.element = make("select", "", ...choice.values.map((one) => new Option(worded(one), one ?? "")));
    this.element.name = name;
    this.value = choice.default;
    this.element.addEventListener("mousedown", () => {
      this.#typedIn = false;
      this.#leaveOnceClosed();
    });
    this.element.addEventListener("keydown", (event) => this.#press(event));
    this.element.addEventListener("change", () => {
      // Each key of a search changes a closed menu, and more may follow.
      if (!this.#typedIn) this.element.blur();
      onChange();
    });
  }

  #press(event) {
    this.#typedIn = true;
    if (!this.#open && ["Enter", "Escape"].includes(event.key)) {
      event.preventDefault();
      this.element.blur();
    } else {
      this.#leaveOnceClosed();
    }
  }

  get #open() {
    return CSS.supports("selector(:open)") && this.element.matches(":open");
  }

  // No event tells of a list that closes with its value unchanged.
  #leaveOnceClosed(wasOpen = false) {
    requestAnimationFrame(() => {
      if (this.#open) this.#leaveOnceClosed(true);
      else if (wasOpen) this.element.blur();
    });
  }

  get value() {
    return this.choice.values[this.element.selectedIndex];
  }

  set value(value) {
    const { values } = this.choice;
    this.element.selectedIndex = values.indexOf(values.includes(value) ? value : this.choice.default);
  }

  withhold(values) {
    this.choice.values.forEach((value, index) => {
      const option = this.element.options[index];
      option.hidden = option.disabled = values.includes(value);
    });
  }

  // Leaves only these values, or all of them where none are given.
  limit(values = this.choice.values) {
    this.withhold(this.choice.values.filter((value) => !values.includes(value)));
    if (!values.includes(this.value)) this.value = values[0];
  }

  explanation() {
    const terms = Object.entries(this.choice.about).filter(([term]) => {
      return !this.element.options[this.choice.values.indexOf(term)]?.disabled;
    });
    const rows = terms.flatMap(([term, text]) => [make("dt", "", term), make("dd", "", ...withCode(text))]);
    return rows.length ? [make("section", "", make("h2", "", this.choice.label), make("dl", "", ...rows))] : [];
  }
}
