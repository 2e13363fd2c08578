export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Set text only when it changes, so that a live region does not repeat itself. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Wrap `action` so that it runs only when its arguments differ from the last call's. */
export function onChange(action) {
  let last;
  const wrapped = (...values) => {
    const now = JSON.stringify(values);
    if (now !== last) action(...values);
    last = now;
  };
  wrapped.forget = () => (last = undefined);
  return wrapped;
}
