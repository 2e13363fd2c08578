// A place is [x, y] in shares of a picture. A window is [left, top, right, bottom] in shares of the frame.

export const CENTRE = [0.5, 0.5];
export const WHOLE = [0, 0, 1, 1];

export const clamp = (place) => place.map((share) => Math.min(Math.max(share, 0), 1));
export const isInside = (place) => place.every((share) => share >= 0 && share <= 1);
export const moved = (place, by) => clamp(place.map((share, axis) => share + by[axis]));

const span = (window, axis) => window[axis + 2] - window[axis];
export const widthOf = (window) => span(window, 0);
export const toFrame = (window, place) => place.map((share, axis) => window[axis] + share * span(window, axis));
export const toPanel = (window, place) => place.map((share, axis) => (share - window[axis]) / span(window, axis));
export const isMagnified = ({ name, window }) => name === "highlight" && widthOf(window) < 0.999;
