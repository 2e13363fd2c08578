// One native control for each kind of setting.

import { make, write } from "./dom.js";

/** A widget is its `element`, `show(value)` and `text(value)`; null for a kind that has none. */
export function makeWidget(field, set) {
  const build = kindOf(field);
  if (!build) return null;
  const widget = { text: String, ...build(field, set) };
  widget.hint = make("small", { id: `${field.key}-hint` }, field.hint ?? "");
  widget.element.append(widget.hint);
  for (const input of widget.element.querySelectorAll("input, select")) input.setAttribute("aria-describedby", widget.hint.id);
  return widget;
}

function kindOf(field) {
  if (field.enum) return field.buttons ? segments : menu;
  if (field.type === "string") return /^#/.test(field.default) ? toggle("color", "value") : textBox;
  return { boolean: toggle("checkbox", "checked"), number, integer: number }[field.type];
}

const labelFor = (input, { key, label }) => make("label", { htmlFor: (input.id = key) }, label);

function menu(field, set) {
  const values = field.nullable ? [null, ...field.enum] : field.enum;
  const text = (value) => (value === null ? (field.unset ?? "Default") : field.nameOf(value));
  const select = make("select", {}, ...values.map((value) => new Option(text(value), value ?? "")));
  select.onchange = () => set(values[select.selectedIndex]);
  const element = make("div", { className: "field" }, labelFor(select, field), select);
  return { element, text, show: (value) => (select.value = value ?? "") };
}

function segments(field, set) {
  const radios = field.enum.map((value) => make("input", { type: "radio", name: field.key, value, onchange: () => set(value) }));
  const labels = radios.map((radio) => make("label", {}, radio, field.nameOf(radio.value)));
  return {
    element: make("fieldset", { className: "segments" }, make("legend", {}, field.label), ...labels),
    text: field.nameOf,
    show: (value) => radios.forEach((radio) => (radio.checked = radio.value === value)),
  };
}

const toggle = (type, property) => (field, set) => {
  const input = make("input", { type, id: field.key, oninput: () => set(input[property]) });
  input.setAttribute(...(type === "color" ? ["list", "colours"] : ["role", "switch"]));
  const element = make("div", {}, make("label", { className: "switch" }, field.label, input));
  return { element, show: (value) => (input[property] = value) };
};

/** A box whose value is sent on Enter or on leaving it. An empty one asks for the default. */
function box(type, field, set) {
  const input = make("input", { type, placeholder: field.nullable ? "auto" : "" });
  let typing = false; // news from the server must not wipe half a value
  input.oninput = () => (typing = true);
  input.onblur = () => (typing = false);
  input.onchange = () => {
    typing = false;
    set(input.value === "" ? field.default : type === "number" ? input.valueAsNumber : input.value);
  };
  return { input, show: (value) => typing || (input.value = value ?? "") };
}

function textBox(field, set) {
  const { input, show } = box("text", field, set);
  return { element: make("div", { className: "field" }, labelFor(input, field), input), show };
}

function number(field, set) {
  const { unit = "", factor = 1, minimum, maximum } = field;
  const rounded = (value) => (Number.isInteger(value) ? value : +value.toPrecision(4));
  const text = (value) => (value === null ? "auto" : `${rounded(value * factor)}${/^[%×°]?$/.test(unit) ? "" : " "}${unit}`);
  const readout = make("span");
  const exact = field.step ? null : box("number", field, set);
  const tooCoarse = minimum === 0 && maximum >= 1000; // such a slider would skip every useful value
  const slider = field.type === "number" && minimum < maximum && !tooCoarse ? makeSlider(field, set) : null;
  if (exact) {
    Object.assign(exact.input, { step: field.type === "integer" ? 1 : "any", min: minimum ?? "", max: maximum ?? "" });
    exact.input.ariaLabel = unit ? `${field.label} in ${unit}` : slider && `${field.label} as a number`;
    readout.append(exact.input, ` ${unit}`);
  } else readout.ariaHidden = true;
  const element = make("div", { className: "slider" }, labelFor((slider ?? exact).input, field), readout, slider?.input ?? "");
  const show = (value) => {
    if (exact) exact.show(value && rounded(value));
    else write(readout, text(value));
    slider?.show(value ?? minimum);
    slider?.input.setAttribute("aria-valuetext", text(value));
  };
  return { element, text, show };
}

/** Linear, or logarithmic for a setting that spans decades. */
function makeSlider({ minimum, maximum, step }, set) {
  const input = make("input", { type: "range" });
  const logStep = minimum > 0 && maximum / minimum >= 50 && Math.log(maximum / minimum) / 100;
  if (!logStep) {
    step ??= 10 ** Math.round(Math.log10((maximum - minimum) / 200));
    Object.assign(input, { min: minimum, max: maximum, step, oninput: () => set(input.valueAsNumber) });
    return { input, show: (value) => (input.value = value) };
  }
  // A range input's own scale is 0 to 100.
  const slid = () => Math.min(Math.max(+(minimum * Math.exp(input.value * logStep)).toPrecision(2), minimum), maximum);
  input.oninput = () => set(slid());
  return { input, show: (value) => slid() === value || (input.value = Math.log(value / minimum) / logStep) };
}
