// What the page calls the settings' choices and the views. Any other goes by its own name.

export const CHOICES = {
  "view.name": {
    compare: "Compare",
    highlight: "Highlight",
    overlay: "Heat map",
    phosphene: "Implant",
    saliency: "Saliency",
    mask: "Mask",
  },
  "implant.model": { scoreboard: "Scoreboard", "axon-map": "Axon map" },
  "stimulation.framing": { fit: "Whole", gaze: "Gaze", zoom: "Follow object" },
  "stimulation.send": {
    plain: "Plain brightness",
    edges: "Edges",
    saliency: "Saliency",
    object: "Object only",
    "object+edges": "Object and edges",
  },
};

/** A title and a gloss for each panel of a view. */
export function captions(view, device, send) {
  const highlight = ["Highlight", "the object stands out"];
  const implant = [`${device} with salcam`, (CHOICES["stimulation.send"][send] ?? send).toLowerCase()];
  return {
    compare: [["Camera", "the scene as it is"], highlight, [`${device} alone`, "plain brightness"], implant],
    highlight: [highlight],
    overlay: [["Heat map", "warmer is more important"]],
    phosphene: [implant],
    saliency: [["Saliency", "brighter is more important"]],
    mask: [["Mask", "the object in white"]],
  }[view] ?? [[view, ""]];
}
