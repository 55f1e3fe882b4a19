// The question box, which says whether the next question follows the last.

import { el, put } from "./dom.js";

const MOST_CHARACTERS = 2000;

/** `onAsk` is given the text, and the turn that it follows, if any. */
export function questionBox(onAsk) {
  let last = null;
  // A browser may keep what is typed in a form, or send it away to check its spelling.
  const input = el("input", {
    "aria-label": "Question",
    placeholder: "Ask about this patient's chart",
    autocomplete: "off",
    spellcheck: "false",
    maxlength: MOST_CHARACTERS,
    "data-first": true,
  });
  const [follows, about] = [el("input", { type: "checkbox", checked: true }), el("span", {})];
  const thread = el("label", { class: "thread", hidden: true }, follows, about);
  function onsubmit(event) {
    event.preventDefault();
    const text = input.value.trim();
    if (!text) return;
    input.value = "";
    onAsk(text, follows.checked ? last : null);
  }
  return {
    node: el("form", { onsubmit }, el("div", { class: "box" }, input, el("button", { class: "primary" }, "Ask")), thread),
    focus: () => input.focus({ preventScroll: true }),
    /** Gives a question back, unless another has been begun. */
    restore(text) {
      input.value ||= text;
    },
    /** With null, there is nothing to follow. */
    mayFollow(turn) {
      last = turn;
      thread.hidden = !turn;
      follows.checked = true;
      if (turn) put(about, "Follow on from ", el("q", {}, turn.text));
    },
  };
}
