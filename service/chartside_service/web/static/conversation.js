// One patient's questions and answers, the newest first.

import { answerView, summarize } from "./answer.js";
import { ApiError } from "./api.js";
import { updateCertificateChip } from "./certification.js";
import { button, code, el, icon, setChildren } from "./dom.js";
import { patientLine } from "./patient.js";
import { prefetchChart } from "./prefetch.js";
import { looksLikeFollowUp, questionBox } from "./question.js";
import { errorView } from "./screens.js";

const STAGES = { chart: "Reading the chart…", model: "Working out the question…", sandbox: "Looking it up…" };

/** `onAsk` is called as each question is asked. */
export function conversationView(api, patient, onAsk, screenSignal) {
  const box = questionBox(askInTurn);
  const stopPrefetching = prefetchChart(api, patient, box.node, keepStarters);
  const [current, earlier, starterChips] = [
    el("div", { class: "turns" }),
    el("div", {}),
    el("div", { class: "chips" }),
  ];
  const history = section("Earlier", earlier);
  const starters = section("Try asking", starterChips);
  const liveRegion = el("p", { class: "sr-only", role: "status" });
  const unasked = new Set([...patient.questions, ...patient.starters]);
  /** The oldest first. A turn has an `outcome` once it is over, and its `id` resolves to its answer's id or null. */
  let turns = [];

  /** Asks each question once the one before it is over. A fragment follows on from that one. */
  function askInTurn([first, ...rest], follows) {
    // A suggestion that is typed out is the same as one that is clicked.
    const last = turns.at(-1);
    const isSuggested = last?.suggestions?.includes(first) && !last.expired;
    let after = ask(isSuggested ? { text: first, offeredBy: last } : { text: first, follows });
    for (const text of rest) after = ask({ text, follows: looksLikeFollowUp(text, true) ? after : null, after });
  }

  /**
   * Starts a turn and returns it. Its `text` may be a follow-up to the turn `follows`, or one that the turn `offeredBy`
   * suggested, or that turn's own with a `choice`. In a list, it waits until the turn `after` is over.
   */
  function ask(request) {
    stopPrefetching();
    onAsk();
    const controller = new AbortController();
    const pending = progressView(liveRegion, () => stop(turn, controller), Boolean(request.after));
    const turn = { ...request, request: { ...request, after: null } };
    turn.id = showAnswer(turn, pending, controller.signal).finally(offerFollowUp);
    addTurn(turn, pending.node);
    return turn;
  }

  /** Gets a turn's answer and shows it. Returns the answer's id, or null if there is none. */
  async function showAnswer(turn, pending, signal) {
    const { text, follows, offeredBy, request } = turn;
    try {
      await turn.after?.id;
      const answer = await send(turn, pending.onEvent, signal);
      const offered = Boolean(offeredBy) || isStarter(turn);
      const actions = {
        ask: (suggestion) => ask({ text: suggestion, offeredBy: turn }),
        pick: (choice) => ask({ text, follows, offeredBy: turn, choice }),
        refresh: () => ask({ ...request, fresh: true }),
        asked: { patient, question: text, follows: follows?.text, at: api.now(), offered },
      };
      pending.node.replaceWith(answerView(api, answer, actions, screenSignal));
      turn.outcome = answer.status === "declined" ? "declined" : "answered";
      turn.suggestions = [answer, ...(answer.parts ?? [])].flatMap((part) => part.suggestions);
      liveRegion.textContent = turn.summary = summarize(answer);
      updateCertificateChip(answer);
      return answer.id;
    } catch (error) {
      if (signal.aborted || screenSignal.aborted) return null;
      Object.assign(turn, { outcome: "failed", summary: "Failed. There is no answer." });
      liveRegion.textContent = "";
      if (turn === turns.at(-1) && !offeredBy) box.restore(text, follows);
      pending.node.replaceWith(el("div", { class: "part" }, turnError(error, turn)));
      return null;
    }
  }

  async function send(turn, onEvent, signal) {
    const { text, choice, fresh = false } = turn;
    const earlier = turn.offeredBy ?? turn.follows;
    // A follow-up may be sent before the answer that it follows has come.
    const follows = await earlier?.id;
    if (earlier && !follows) throw new ApiError({ status: 404 });
    const question = { patient: patient.id, question: text, follows, choice, fresh };
    return api.ask(isStarter(turn) ? "page/starter" : "v1/answers", question, onEvent, signal);
  }

  function isStarter({ text, follows, offeredBy }) {
    return !follows && !offeredBy && patient.starters.includes(text);
  }

  function turnError(error, { text, follows, offeredBy, request }) {
    if (error.status !== 404 || !(follows || offeredBy)) return errorView(error, () => ask(request));
    (offeredBy ?? follows).expired = true;
    if (offeredBy) box.restore(text, null);
    const detail = offeredBy
      ? "The answer that offered this has expired. Ask the question again."
      : "There is no earlier answer to follow. Ask the question in full.";
    return errorView(new ApiError({ status: 404, detail }));
  }

  /**
   * Offers to follow up the latest question. A declined follow-up is passed over, so that it can be reworded. Any other
   * decline is not, or "her dose?" would be tied to something that was asked before it.
   */
  function offerFollowUp() {
    const last = turns.findLast(({ outcome, follows }) => outcome !== "failed" && !(outcome === "declined" && follows));
    box.setFollowable(last && !last.expired ? last : null);
  }

  /**
   * Shows a new turn, and collapses the finished ones. The turns of a list stay together, in their order. A failed turn
   * is removed when it is asked again.
   */
  function addTurn(turn, body) {
    const { text, follows } = turn;
    turns.filter((each) => each.outcome === "failed" && each.text === text).forEach(removeTurn);
    turns.filter((each) => each.outcome && each.node.parentNode === current).forEach(collapseTurn);
    const after = follows && el("p", { class: "quiet" }, icon("follows"), " Follows ", el("q", {}, follows.text));
    const asked = el("div", { class: "asked" }, patientLine(patient), el("h2", {}, text), after);
    turn.node = el("article", { class: "card" }, asked, body);
    if (turn.after) turn.after.node.after(turn.node);
    else current.prepend(turn.node);
    turns.push(turn);
    box.clearIfAsked(text);
    offerFollowUp();
    unasked.delete(text);
    showStarters();
    box.focus();
    scrollTo(0, 0);
  }

  function collapseTurn(turn) {
    const summary = el("summary", {}, el("strong", {}, turn.text), " ", el("span", { class: "quiet" }, turn.summary));
    earlier.prepend((turn.node = el("details", { class: "earlier-turn" }, summary, turn.node)));
    history.hidden = false;
  }

  function removeTurn(turn) {
    turn.node.remove();
    turns = turns.filter((each) => each !== turn);
    history.hidden = !earlier.hasChildNodes();
  }

  function stop(turn, controller) {
    controller.abort();
    removeTurn(turn);
    offerFollowUp();
    liveRegion.textContent = "Stopped.";
    box.restore(turn.text, turn.follows);
    box.focus();
  }

  function keepStarters(answerable) {
    const others = patient.starters.filter((text) => !answerable.includes(text));
    if (others.filter((text) => unasked.delete(text)).length > 0) showStarters();
  }

  function showStarters() {
    setChildren(
      starterChips,
      [...unasked].map((text) => button("chip", () => ask({ text }), text)),
    );
    starters.hidden = !unasked.size;
  }

  history.hidden = true;
  showStarters();
  const disclaimer = el(
    "p",
    { class: "disclaimer" },
    "Chartside can misread a question. Check how it was read, and the evidence.",
  );
  return el("main", { class: "column conversation" }, box.node, liveRegion, current, history, starters, disclaimer);
}

function section(title, body) {
  return el("section", {}, el("h2", { class: "label" }, title), body);
}

/** Shows what the service is doing while a question is pending. */
function progressView(liveRegion, onStop, isWaiting) {
  const stage = el("span", {}, isWaiting ? "Waiting its turn…" : STAGES.chart);
  const steps = el("div", { class: "steps" });
  // Stages pass faster than a screen reader can say them, so it is told only this.
  liveRegion.textContent = "Asking…";
  return {
    node: el(
      "div",
      { class: "part" },
      el("div", { class: "progress" }, el("span", { class: "spinner" }), stage, button("small", onStop, "Stop")),
      steps,
    ),
    onEvent(name, data) {
      if (name === "progress") stage.textContent = STAGES[data.stage] ?? stage.textContent;
      if (name === "step" && data.code) steps.append(code(data.code));
    },
  };
}
