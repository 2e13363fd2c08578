// Keeps the screen on, which a phone that serves as the camera would turn off within a minute.

let wanted = false;
let lock = null;

export function stayAwake(on) {
  wanted = on;
  renew();
}

function renew() {
  lock?.then((held) => held?.release());
  lock = wanted && !document.hidden ? navigator.wakeLock?.request("screen").catch(() => null) : null;
}

document.addEventListener("visibilitychange", renew); // the browser ends the lock of a hidden page
