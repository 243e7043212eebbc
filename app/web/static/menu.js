// One of a game's menus, and what its values mean.

import { make } from "./dom.js";

function worded(value) {
  return value === true ? "on" : value === false ? "off" : (value ?? "any");
}

export class Menu {
  constructor(name, choice, onChange) {
    this.choice = choice;
    this.element = make("select", "", ...choice.values.map((one) => new Option(worded(one), one ?? "")));
    this.element.name = name;
    this.value = choice.default;
    let pointed = false;
    this.element.addEventListener("pointerdown", () => (pointed = true));
    this.element.addEventListener("keydown", () => (pointed = false));
    this.element.addEventListener("change", () => {
      // A menu keeps the letters that are typed in it, and after a click they are meant as moves.
      if (pointed) this.element.blur();
      onChange();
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

  explanation() {
    const terms = Object.entries(this.choice.about).filter(([term]) => {
      return !this.element.options[this.choice.values.indexOf(term)]?.disabled;
    });
    const rows = terms.flatMap(([term, text]) => [make("dt", "", term), make("dd", "", text)]);
    return rows.length ? [make("section", "", make("h2", "", this.choice.label), make("dl", "", ...rows))] : [];
  }
}
