// A control for every setting in the server's schema. It takes the place of the element with that
// data-setting, or else goes to the end of its section's fold.

import { make, write } from "./dom.js";
import { present } from "./fields.js";
import { hint } from "./hint.js";
import { makeWidget } from "./widgets.js";

export class Controls {
  /** Every setting's value, with this page's latest changes. */
  values = {};
  fields = {};
  #widgets = {};
  #send;
  #lastChanged;
  #refusal = make("p", { id: "refusal", className: "message", role: "alert" });

  constructor(schema, send) {
    this.#send = send;
    for (const key in schema) {
      const field = (this.fields[key] = present(key, schema[key]));
      this.values[key] = field.default;
      const widget = makeWidget(field, (value) => this.set({ [key]: value }));
      if (!widget) continue;
      this.#widgets[key] = widget;
      const slot = document.querySelector(`[data-setting="${key}"]`);
      if (slot) slot.replaceWith(widget.element);
      else document.querySelector(`[data-section="${key.split(".")[0]}"]`).append(widget.element);
    }
    this.#render(this.values);
  }

  set(changes) {
    [this.#lastChanged] = Object.keys(changes);
    this.dropRefusal();
    this.show({ ...this.values, ...changes });
    this.#send(changes);
  }

  /** Change one setting away from its control, and say so over the picture. */
  announce(key, value, others = {}) {
    this.set({ [key]: value, ...others });
    hint(`${this.fields[key].label}: ${this.#widgets[key].text(value)}`);
  }

  /** Go on to a setting's next choice, or raise it by `step`, and round to the start again. */
  cycle(key, step) {
    const [value, { enum: choices, minimum, maximum }] = [this.values[key], this.fields[key]];
    if (choices) this.announce(key, choices[(choices.indexOf(value) + 1) % choices.length]);
    else this.announce(key, value < maximum ? Math.min(+(value + step).toFixed(2), maximum) : minimum);
  }

  show(values) {
    const changed = Object.entries(values).filter(([key, value]) => value !== this.values[key]);
    this.values = values;
    if (changed.length) this.#render(Object.fromEntries(changed));
  }

  #render(changed) {
    for (const [key, widget] of Object.entries(this.#widgets)) {
      const { when, about } = this.fields[key];
      if (key in changed) widget.show(changed[key]);
      if (about) write(widget.hint, about[this.values[key]] ?? "");
      widget.element.hidden = when ? !when(this.values) : false;
    }
  }

  /** Say why the last change was refused, under its control and in the page's own words. */
  refuse(reason) {
    const labelOf = (name) => Object.values(this.fields).find(({ key }) => `.${key}`.endsWith(`.${name}`))?.label;
    const text = reason
      .replace(/^[a-z]+: /, "") // a section's name
      .replace(/[a-z]+[._][a-z_]+/g, (name) => labelOf(name) ?? name)
      .replace(/\bnull\b/, "its default");
    const element = this.#widgets[this.#lastChanged]?.element;
    if (!element?.checkVisibility()) return hint(text);
    write(this.#refusal, text);
    element.after(this.#refusal);
    this.#refusal.scrollIntoView({ block: "nearest" });
  }

  dropRefusal() {
    this.#refusal.remove();
  }
}
