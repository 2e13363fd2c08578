// How the page presents the settings that it knows. Any other gets a control from its schema alone.
//
// label, unit: its name.   choices, unset: the names of its values, and of null.
// buttons: show the choices side by side.   factor, step: a slider with no box for an exact value.
// when: whether it has any effect, given all the values.

const percent = { unit: "%", factor: 100, step: 0.05 };
const is = (key, ...choices) => (values) => choices.includes(values[key]);
const not = (test) => (values) => !test(values);
const all = (...tests) => (values) => tests.every((test) => test(values));
const model = (...names) => is("implant.model", ...names);
const sends = (...names) => is("stimulation.send", ...names);
const byHand = is("view.magnifier", "hand");
const worn = is("view.name", "wearer");
const cortical = model("dynaphos");
const pulsed = model("biphasic", "dynaphos");
const codes = (what) => is("stimulation.coding", what);
const fades = all(is("stimulation.fading", true), not(cortical));
const fadesByTime = all(fades, is("stimulation.fade_like", null));

/** Whether the wearer's gaze changes the picture. */
export const usesGaze = (values) => values["stimulation.framing"] === "gaze" || worn(values);

export const FIELDS = {
  "view.name": { label: "View", buttons: true, choices: { overlay: "Heat map", phosphene: "Implant" } },
  "view.magnification": { label: "Magnification", unit: "×", step: 0.25, when: not(is("view.magnifier", "fit")) },
  "view.magnifier": {
    label: "Magnifier",
    choices: { hand: "Moved by hand", follow: "Follows the object", fit: "Fits the object" },
  },
  "view.centre_x": { label: "Magnifier, from the left", ...percent, step: 0.01, when: byHand },
  "view.centre_y": { label: "Magnifier, from the top", ...percent, step: 0.01, when: byHand },
  "view.strength": { label: "Background dimming", ...percent },
  "view.lift": { label: "Contrast lift", ...percent },
  "view.colours": { label: "Colours" },
  "view.background_colour": { label: "Background colour" },
  "view.outline_colour": { label: "Outline colour" },
  "view.outline_width": { label: "Outline width", unit: "%", step: 0.1 },
  "view.keep_detail": { label: "Keep the background legible" },
  "view.flash_guard": { label: "Dim what would flash" },
  "view.strict_flash_guard": { label: "Dim patterns that sweep past", when: is("view.flash_guard", true) },
  "view.field_loss": { label: "Sight that is lost", choices: { scotoma: "Centre (scotoma)", tunnel: "Edges (tunnel)" }, when: worn },
  "view.field_loss_deg": { label: "Width of the scotoma or tunnel", unit: "°", when: worn },
  "view.residual_blur_deg": { label: "Blur of the sight that is left", unit: "°", when: worn },

  "implant.name": { label: "Device" },
  "implant.model": { label: "Model", unset: "The device’s own" },
  "implant.rho": { label: "Spread ρ", unit: "µm", when: not(model("smooth", "dynaphos")) },
  "implant.lam": { label: "Streak length λ", unit: "µm", when: not(model("scoreboard", "smooth", "dynaphos")) },
  "implant.field_deg": { label: "Percept’s width", unit: "°" },
  "implant.size": { label: "Percept’s size", unit: "px" },
  "implant.x_um": { label: "Shift to the right", unit: "µm" },
  "implant.y_um": { label: "Shift upwards", unit: "µm" },
  "implant.rotation_deg": { label: "Rotation", unit: "°" },
  "implant.eye": { label: "Eye", when: not(cortical) },
  "implant.hemisphere": { label: "Hemisphere", when: cortical },
  "implant.pitch_um": { label: "Electrode spacing", unit: "µm", when: (values) => /^\d+x\d+$/.test(values["implant.name"]) },

  "stimulation.send": {
    label: "What is sent",
    choices: { auto: "Shape or detail", plain: "Plain brightness", object: "Object only", "object+edges": "Object and edges" },
  },
  "stimulation.fallback": { label: "Send the scene when nothing is found", when: sends("saliency", "object", "object+edges") },
  "stimulation.flash_guard": { label: "Keep electrodes from flashing", when: sends("auto") },
  "stimulation.framing": { label: "Zoom", buttons: true, choices: { fit: "Whole", stretch: "Stretched", zoom: "Follow object" } },
  "stimulation.camera_fov_deg": { label: "Camera’s field of view", unit: "°" },
  "stimulation.levels": { label: "Brightness levels" },
  "stimulation.dropout": { label: "Electrode dropout", ...percent, step: 0.01 },
  "stimulation.seed": { label: "Dropout’s seed", when: (values) => values["stimulation.dropout"] > 0 },
  "stimulation.rate_hz": { label: "Update rate", unit: "Hz" },
  "stimulation.coding": { label: "Level coding", when: pulsed },
  "stimulation.amplitude": { label: "Highest amplitude", unit: "thresholds", when: model("biphasic") },
  "stimulation.min_amplitude": { label: "Lowest amplitude", unit: "thresholds", when: all(model("biphasic"), codes("amplitude")) },
  "stimulation.current_ua": { label: "Highest current", unit: "µA", when: cortical },
  "stimulation.min_current_ua": { label: "Lowest current", unit: "µA", when: all(cortical, codes("amplitude")) },
  "stimulation.frequency_hz": { label: "Highest pulse rate", unit: "Hz", when: pulsed },
  "stimulation.min_frequency_hz": { label: "Lowest pulse rate", unit: "Hz", when: all(pulsed, codes("frequency")) },
  "stimulation.phase_ms": { label: "Phase duration", unit: "ms", when: pulsed },
  "stimulation.fade_like": { label: "Fade like wearer", unset: "None in particular", when: fades },
  "stimulation.fading": { label: "Fading under steady light" },
  "stimulation.fade_s": { label: "Time to fade", unit: "s", when: fadesByTime },
  "stimulation.recovery_s": { label: "Time to recover", unit: "s", when: fades },
};

const UNITS = { um: "µm", mm: "mm", deg: "°", hz: "Hz", s: "s", ms: "ms", ua: "µA" };

/** "yellow-on-black" as "Yellow on black". */
export const inWords = (name) => String(name).replace(/[-_]/g, " ").replace(/^./, (first) => first.toUpperCase());

/** A setting's schema, with how it is presented. */
export function present(key, schema) {
  const [, stem, suffix] = key.match(/\.(.+?)(?:_([a-z]+))?$/);
  const unit = UNITS[suffix];
  const unknown = { label: inWords(unit ? stem : key.split(".")[1]), unit, hint: schema.description?.replace("null", "empty") };
  const field = { key, ...schema, ...(FIELDS[key] ?? unknown) };
  return { ...field, nameOf: (value) => field.choices?.[value] ?? inWords(value) };
}
