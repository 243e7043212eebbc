// One of a game's menus, and what its values mean.

import { make } from "./dom.js";

const MS_OF_A_SEARCH = 1000;

function worded(value) {
  return value === true ? "on" : value === false ? "off" : (value ?? "any");
}

function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? make("code", "", part) : part));
}

export class Menu {
  // Letters search a menu of words until a choice is made in it. After that they are moves.
  #searchEnds = 0;

  constructor(name, choice, onChange) {
    this.choice = choice;
    this.element = make("select", "", ...choice.values.map((one) => new Option(worded(one), one ?? "")));
    this.element.name = name;
    this.value = choice.default;
    const searchable = typeof choice.default === "string";
    this.element.addEventListener("focus", () => (this.#searchEnds = searchable ? Infinity : 0));
    this.element.addEventListener("click", () => (this.#searchEnds = 0));
    this.element.addEventListener("keydown", (event) => {
      const searching = event.timeStamp < this.#searchEnds && /^([\p{L}-]|Shift)$/u.test(event.key);
      this.#searchEnds = searching ? event.timeStamp + MS_OF_A_SEARCH : 0;
      if (searching) event.stopPropagation();
    });
    this.element.addEventListener("change", onChange);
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
