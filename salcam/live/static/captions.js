// What is written above each panel. One that is not listed goes by its own name.

import { inWords } from "./fields.js";

const SEEN = "implant wearer’s view";

/** A panel's title, a gloss for newcomers, and the details. */
export function caption({ name, note }, picture, fields) {
  const device = fields["implant.name"].nameOf(picture.device);
  const [title, gloss = "", sent] = {
    camera: ["Camera", "the scene as it is"],
    highlight: ["Highlight", "the object stands out"],
    alone: [`${device} alone`, SEEN, "Plain brightness"],
    phosphene: [`${device} with salcam`, SEEN, fields["stimulation.send"].nameOf(picture.send)],
    wearer: [`Wearing ${device}`, "the implant within the sight that is left"],
    overlay: ["Heat map", "warmer is more important"],
    saliency: ["Saliency", "brighter is more important"],
    mask: ["Mask", "the object in white"],
  }[name] ?? [inWords(name)];
  return [title, gloss, [sent, note].filter(Boolean).join(", ")];
}
