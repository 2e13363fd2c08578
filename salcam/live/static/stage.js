// Draws the pictures, panel by panel.

import { byId, make, onChange, write } from "./dom.js";
import { isMagnified, toPanel } from "./places.js";

const figures = byId("panels").children;

/** The panels last drawn, as the server describes them, each with its `canvas`. */
export let panels = [];

const layOut = onChange((sizes) => {
  const text = () => make("figcaption", {}, make("b"), " ", make("span"), " ", make("small"));
  const figure = ([width, height]) => make("figure", {}, text(), make("canvas", { width, height, role: "img" }));
  byId("panels").replaceChildren(...sizes.map(figure));
});

/** Draw one picture. `ring` is a place to mark on the panels that show the scene, or null. */
export async function draw(jpeg, described, captionOf, ring) {
  const bitmap = await createImageBitmap(new Blob([jpeg], { type: "image/jpeg" }));
  layOut(described.map(({ box }) => box.slice(2)));
  panels = described.map((panel, i) => {
    const { firstChild: text, lastChild: canvas, classList } = figures[i];
    const caption = captionOf(panel);
    caption.forEach((words, j) => write(text.children[j], words));
    const label = caption.slice(0, 2).join(": ");
    if (canvas.ariaLabel !== label) canvas.ariaLabel = label;
    classList.toggle("percept", !panel.window);
    canvas.classList.toggle("magnified", isMagnified(panel));
    const pen = canvas.getContext("2d", { alpha: false });
    pen.drawImage(bitmap, ...panel.box, 0, 0, canvas.width, canvas.height);
    // The wearer's view has the percept there, which a ring would hide.
    if (ring && panel.window && panel.name !== "wearer") mark(pen, toPanel(panel.window, ring));
    return { ...panel, canvas };
  });
  bitmap.close();
}

function mark(pen, [x, y]) {
  const { width, height } = pen.canvas;
  const unit = Math.max(width, height) / 160;
  for (const [colour, thickness] of [["#000", 2.5], ["#6cd4ff", 1.25]]) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: thickness * unit });
    pen.beginPath();
    pen.arc(x * width, y * height, 5 * unit, 0, 2 * Math.PI);
    pen.stroke();
  }
}
