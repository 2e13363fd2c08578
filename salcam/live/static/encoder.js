// Turns a video frame into a JPEG. On the page's own thread, browsers do that only when idle.

const canvas = new OffscreenCanvas(1, 1);
const pen = canvas.getContext("2d", { alpha: false, willReadFrequently: true });

onmessage = async ({ data: { frame, takenMs, maxSide } }) => {
  let answer = null;
  try {
    const scale = Math.min(1, maxSide / Math.max(frame.displayWidth, frame.displayHeight));
    const [width, height] = [frame.displayWidth, frame.displayHeight].map((side) => Math.ceil(side * scale));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.drawImage(frame, 0, 0, width, height);
    const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
    answer = { jpeg: await jpeg.arrayBuffer(), takenMs };
  } finally {
    frame.close();
    postMessage(answer);
  }
};
