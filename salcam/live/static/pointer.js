// Turns the mouse, a pen or a finger on the picture into hovering, dragging and clicking.

import { byId } from "./dom.js";
import { isInside, isMagnified, toFrame, WHOLE } from "./places.js";
import { panels } from "./stage.js";

const DRAG_PX = 8; // a press that moves less is a click

/** Where an event is, in shares of a canvas's picture, which lies in its middle, scaled to fit. */
function placeOn(canvas, { clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const scale = Math.min(width / canvas.width, height / canvas.height);
  const share = (offset, outer, inner) => (offset - outer / 2) / (inner * scale) + 0.5;
  return [share(clientX - left, width, canvas.width), share(clientY - top, height, canvas.height)];
}

export function followPointer({ gaze, magnifier, choosing }) {
  const element = byId("panels");
  const panelOf = ({ target }) => panels.find(({ canvas }) => canvas === target);
  const inFrame = (panel, event) => toFrame(panel.window ?? WHOLE, placeOn(panel.canvas, event));
  let press = null;

  element.onpointerdown = (event) => {
    const panel = panelOf(event);
    press = panel && event.isPrimary && event.button === 0 ? { panel, event, dragged: false } : null;
    if (press) panel.canvas.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    if (!event.isPrimary) return;
    if (!press) {
      const panel = panelOf(event);
      if (panel && isInside(placeOn(panel.canvas, event))) gaze.hover(inFrame(panel, event));
      else gaze.leave();
      return;
    }
    const { panel, event: first } = press;
    press.dragged ||= Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > DRAG_PX;
    if (!press.dragged) return;
    if (isMagnified(panel)) magnifier.drag(panel.window, inFrame(panel, first), inFrame(panel, event));
    else gaze.put(inFrame(panel, event));
  };
  element.onpointerup = (event) => {
    const click = press?.dragged === false && press;
    press = null;
    if (!click || !isInside(placeOn(click.panel.canvas, click.event))) return;
    const place = inFrame(click.panel, click.event);
    gaze.put(place);
    const part = event.shiftKey ? "add" : event.altKey || event.ctrlKey || event.metaKey ? "remove" : undefined;
    if (click.panel.window) choosing.choose(place, part);
    else if (!gaze.used) choosing.refusePercept();
  };
  element.onpointercancel = () => (press = null);
  element.onpointerleave = () => gaze.leave();
}
