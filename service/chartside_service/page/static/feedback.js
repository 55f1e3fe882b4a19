// Asks whether an answer was right, and if not what it should have been.

import { button, el, icon, put } from "./dom.js";
import { trouble } from "./trouble.js";

export function feedback(service, answer) {
  const outcome = el("span", { class: "quiet", role: "status" }, "Was this right?");
  const below = el("div", { class: "correction" });
  const choices = {
    right: button("small", () => send({ verdict: "right" }), icon("check"), "Right"),
    // It is sent at once, as the form that follows may never be.
    wrong: button("small", async () => (await send({ verdict: "wrong" })) && correct(), icon("cross"), "Wrong"),
  };
  const press = (verdict) =>
    Object.entries(choices).forEach(([each, node]) => node.setAttribute("aria-pressed", each === verdict));

  async function send(sent) {
    try {
      await service.feedback(answer, sent);
    } catch (error) {
      below.querySelector(".trouble")?.remove();
      below.append(trouble(error));
      return false;
    }
    press(sent.verdict);
    outcome.textContent = sent.value || sent.note ? "Correction sent." : `Marked ${sent.verdict}.`;
    put(below);
    return true;
  }

  function correct() {
    const field = (maxlength) => el("input", { maxlength, autocomplete: "off", spellcheck: "false" });
    const [value, note] = [field(500), field(2000)];
    async function onsubmit(event) {
      event.preventDefault();
      const sent = { verdict: "wrong", value: value.value.trim() || undefined, note: note.value.trim() || undefined };
      if (await send(sent)) choices.wrong.focus();
    }
    const fields = [el("label", {}, "What should it have been?", value), el("label", {}, "Anything else?", note)];
    put(below, el("form", { onsubmit }, fields, el("button", { class: "primary" }, "Send")));
    value.focus();
  }

  press(null);
  return [
    el("div", { class: "actions", role: "group", "aria-label": "Feedback" }, outcome, choices.right, choices.wrong),
    below,
  ];
}
