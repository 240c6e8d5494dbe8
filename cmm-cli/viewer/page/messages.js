// What has gone wrong. Every message that still holds is shown, and the newest is on top.

import { element } from "./page.js";

/** @type {Map<string, Map<string, HTMLElement>>} by source, and by text */
const shown = new Map();

/** @param {string} text */
function add(text) {
  const close = Object.assign(document.createElement("button"), { textContent: "×", ariaLabel: "Dismiss" });
  const message = Object.assign(document.createElement("p"), { textContent: text });
  close.addEventListener("click", () => message.remove());
  message.append(close);
  element("messages").prepend(message);
  return message;
}

/**
 * Replaces the messages from one source. One that it had already keeps its place, or stays dismissed.
 * @param {"action" | "run" | "connection"} source
 * @param {string[]} texts
 */
export function setMessages(source, texts) {
  const before = shown.get(source) ?? new Map();
  for (const [text, message] of before) if (!texts.includes(text)) message.remove();
  shown.set(source, new Map(texts.map((text) => [text, before.get(text) ?? add(text)])));
}

/**
 * Does what the user asked for, and says if it failed.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  setMessages("action", []);
  try {
    await action();
  } catch (error) {
    setMessages("action", [/** @type {Error} */ (error).message]);
  }
}
