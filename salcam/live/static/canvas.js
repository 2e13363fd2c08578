const MAX_SIDE = 1280; // the server shrinks anything longer

/** Size `canvas` for a picture that is to be sent to the server. */
export function fitCanvas(canvas, fullWidth, fullHeight) {
  const scale = Math.min(1, MAX_SIDE / Math.max(fullWidth, fullHeight));
  const [width, height] = [fullWidth, fullHeight].map((side) => Math.ceil(side * scale));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}
