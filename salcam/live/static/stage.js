// Draws the pictures, panel by panel, and turns the pointer into a gaze point.

import { byId, make, onChange } from "./dom.js";

const panels = byId("panels");

const layOut = onChange((boxes) => {
  const figures = boxes.map(([, , width, height]) =>
    make("figure", {}, make("figcaption"), make("canvas", { width, height, role: "img" })),
  );
  panels.replaceChildren(...figures);
  caption.forget();
});

const caption = onChange((captions) => {
  [...panels.children].forEach(({ firstChild: text, lastChild: canvas }, i) => {
    const [title, gloss] = captions[i];
    text.replaceChildren(`${title} `, make("span", {}, gloss));
    canvas.ariaLabel = `${title}: ${gloss}`;
  });
});

/** Draw one picture. `gaze` is marked on the panels that show the scene, unless it is null. */
export async function draw(jpeg, { view, panels: boxes }, captions, gaze) {
  const bitmap = await createImageBitmap(new Blob([jpeg], { type: "image/jpeg" }));
  layOut(boxes);
  caption(captions);
  panels.classList.toggle("steered", gaze !== null);
  boxes.forEach((box, i) => {
    const pen = panels.children[i].lastChild.getContext("2d", { alpha: false });
    pen.drawImage(bitmap, ...box, 0, 0, box[2], box[3]);
    if (gaze && view !== "phosphene" && i < 2) mark(pen, gaze[0] * box[2], gaze[1] * box[3]);
  });
  bitmap.close();
}

function mark(pen, x, y) {
  const unit = pen.canvas.width / 160;
  for (const [colour, width] of [["#000", 2.5], ["#6cd4ff", 1.25]]) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width * unit });
    pen.beginPath();
    pen.arc(x, y, 5 * unit, 0, 2 * Math.PI);
    pen.stroke();
  }
}

/** Call `steer([x, y])`, in shares of the picture, as the pointer moves over any panel. */
export function onPointer(steer) {
  panels.onpointerdown = panels.onpointermove = ({ target, offsetX, offsetY }) => {
    if (target.tagName !== "CANVAS") return;
    // The picture lies in the middle of its element, scaled to fit.
    const scale = Math.min(target.clientWidth / target.width, target.clientHeight / target.height);
    const share = (offset, outer, inner) => Math.min(Math.max((offset - outer / 2) / (inner * scale) + 0.5, 0), 1);
    steer([share(offsetX, target.clientWidth, target.width), share(offsetY, target.clientHeight, target.height)]);
  };
}
