// Binds each element with a data-setting to that setting. Bounds and choices come from the server.

import { byId, make, write } from "./dom.js";
import { CHOICES } from "./words.js";

// A new device starts from its own model and spread: another's would be a blur or a speck.
const DEVICE_RESET = { "implant.model": null, "implant.rho": null };

export class Controls {
  #show = {};
  #devices;

  constructor(schema, change) {
    this.#devices = schema["implant.name"].names;
    for (const element of document.querySelectorAll("[data-setting]")) {
      const key = element.dataset.setting;
      const set = (value) => change({ [key]: value, ...(key === "implant.name" && DEVICE_RESET) });
      const name = (choice) =>
        key === "implant.name" ? this.device(choice)[0] : (CHOICES[key]?.[choice] ?? choice);
      const bind = { SELECT: menu, FIELDSET: segments, INPUT: simple }[element.tagName];
      const slider = element.dataset.unit === "µm" ? logSlider : linearSlider;
      this.#show[key] = (bind ?? slider)(element, set, schema[key], name);
    }
  }

  /** A device's name, and the rest of its description. */
  device(id) {
    const [name, about = ""] = (this.#devices[id] ?? id).split(": ");
    return [name, about];
  }

  show(settings) {
    for (const [key, show] of Object.entries(this.#show)) {
      if (key in settings) show(settings[key]);
    }
    const rate = settings["stimulation.rate_hz"];
    const facts = [this.device(settings["implant.name"])[1], rate && `${rate} Hz`];
    write(byId("device-hint"), facts.filter(Boolean).join(", "));
    byId("gaze").hidden = settings["stimulation.framing"] !== "gaze";
    for (const input of byId("lam").parentElement.querySelectorAll("input")) {
      input.disabled = settings["implant.model"] === "scoreboard";
    }
  }
}

// Each of these wires up one control, and returns the function that shows a value in it.

function menu(select, set, field, name) {
  select.append(...field.enum.map((choice) => new Option(name(choice), choice)));
  select.onchange = () => set(select.value);
  return (value) => (select.value = value);
}

function segments(fieldset, set, field, name) {
  const radios = field.enum.map((value) =>
    make("input", { type: "radio", name: fieldset.dataset.setting, value, onchange: () => set(value) }),
  );
  fieldset.append(...radios.map((radio) => make("label", {}, radio, name(radio.value))));
  return (value) => radios.forEach((radio) => (radio.checked = radio.value === value));
}

function simple(input, set) {
  const property = input.type === "checkbox" ? "checked" : "value";
  input.oninput = () => set(input[property]);
  return (value) => (input[property] = value);
}

function linearSlider(box, set, field) {
  const range = Object.assign(box.querySelector("input"), { min: field.minimum, max: field.maximum });
  const show = (value) => {
    const text = `${+(value * (box.dataset.factor ?? 1)).toFixed(1)}${box.dataset.unit}`;
    range.value = value;
    range.setAttribute("aria-valuetext", text);
    write(box.querySelector("span"), text);
  };
  range.oninput = () => {
    show(range.valueAsNumber);
    set(range.valueAsNumber);
  };
  return show;
}

/** For a length that spans decades, with a box for an exact value. */
function logSlider(box, set, { minimum, maximum }) {
  const [number, range] = box.querySelectorAll("input");
  Object.assign(number, { min: minimum, max: maximum });
  const step = Math.log(maximum / minimum) / 100; // a range input's own scale is 0 to 100
  const slid = () => +(minimum * Math.exp(range.value * step)).toPrecision(2);
  let typing = false; // news from the server must not wipe half a number
  const show = (value) => {
    if (slid() !== value) range.value = Math.log(value / minimum) / step;
    if (!typing) number.value = +value.toFixed(1);
    range.setAttribute("aria-valuetext", `${+value.toFixed(1)} ${box.dataset.unit}`);
  };
  range.oninput = () => {
    show(slid());
    set(slid());
  };
  number.oninput = () => (typing = true);
  number.onblur = () => (typing = false);
  number.onchange = () => {
    typing = false;
    set(number.value === "" ? null : number.valueAsNumber);
  };
  return show;
}
