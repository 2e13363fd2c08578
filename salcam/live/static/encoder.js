// Turns a video frame into a JPEG. On the page's own thread, browsers do that only when idle.

import { fitCanvas } from "./canvas.js";

const canvas = new OffscreenCanvas(1, 1);
const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });

onmessage = async ({ data: { frame, takenMs } }) => {
  let answer = null;
  try {
    fitCanvas(canvas, frame.displayWidth, frame.displayHeight);
    pen.drawImage(frame, 0, 0, canvas.width, canvas.height);
    const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
    answer = { jpeg: await jpeg.arrayBuffer(), takenMs };
  } finally {
    frame.close();
    postMessage(answer);
  }
};
