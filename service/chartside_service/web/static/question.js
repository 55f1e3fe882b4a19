// The question box, which says whether the next question follows the last.

import { el, setChildren } from "./dom.js";

const MAX_QUESTION_LENGTH = 2000;
const FOLLOW_UP_PATTERNS = [
  /^(and|or|but|also|then|same|(what|how) about)\b/,
  /\b(it|its|those|these|them|they|(the|that|which|previous|prior|first|last) ones?)\b/,
  /\b(was|is|of|for|before|after|since|than|from) (that|then)\b/,
  /\b(that|this|before|prior|earlier|instead|too)$/,
  /^(how (many|many times|much|often|long)|(at )?what time|when|why|(since|until) when|when was the (first|last))$/,
  /^(what('s| is| was)? )?(the )?(dose|route|rate|reaction|result|trend|highest|lowest|first|average)$/,
  /^((in|on|over|during|for|since|before|after) )?(the )?((this|last|past|previous) )?(\d+ ?)?(h|hours?|days?|night|morning|weeks?|months?|years?|admission|yesterday|today)$/,
  /^(what('s| is| was)? )?((the|his|her|their) )?(home|usual|last|current) dose$|^at home$/,
];
const LIST_MARKER = /^(?:[-*•◦▪·–—☐]\s*|\[ ?\]\s*|\(?(?:\d{1,2}|[a-z])\)\s*|\d{1,2}\.(?!\d)\s*|[a-h]\.\s+(?=\S+ \S+ \S))/u;
/** Matches the end of a line that was wrapped in mid-question. */
const UNFINISHED = /(?:,|\b(?:the|an?|of|and|or|his|her|their|last|since|than|with|was|were|is))$/;
const PLAIN_HEADING = /^(?:\S+ )?(?:questions?|pre-?round(?:s|ing)?|rounds|checklist|to[ -]?do)\b[^\d]*:$/i;

/** Returns the box and its controls. `onAsk` is given the questions, and the turn that the first follows, if any. */
export function questionBox(onAsk) {
  let lastTurn = null;
  let toggledByUser = false;
  // A browser may keep what is typed in a form, or send it away to check its spelling.
  const input = el("textarea", {
    rows: 1,
    enterkeyhint: "send",
    "aria-label": "Question",
    placeholder: "Ask about this patient's chart",
    autocomplete: "off",
    spellcheck: "false",
    maxlength: MAX_QUESTION_LENGTH,
    "data-first": true,
    oninput,
    onkeydown,
  });
  const follows = el("input", { type: "checkbox", onchange: () => (toggledByUser = true) });
  const followUpText = el("span", {});
  const followUpLabel = el("label", { class: "follow-up", hidden: true }, follows, followUpText);
  function oninput() {
    const questions = splitQuestions(input.value);
    if (!toggledByUser) follows.checked = looksLikeFollowUp(questions[0] ?? "", questions.length > 1);
    fitToText();
  }
  function fitToText() {
    input.style.height = "";
    if (input.value) input.style.height = `${input.scrollHeight}px`;
  }
  function onkeydown(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  }
  function onsubmit(event) {
    event.preventDefault();
    const [questions, turn] = [splitQuestions(input.value), follows.checked ? lastTurn : null];
    if (questions.length === 0) return;
    clear();
    onAsk(questions, turn);
  }
  function clear() {
    [input.value, follows.checked, toggledByUser] = ["", false, false];
    fitToText();
  }
  return {
    node: el(
      "form",
      { onsubmit },
      el("div", { class: "box" }, input, el("button", { class: "primary" }, "Ask")),
      followUpLabel,
    ),
    focus: () => input.focus({ preventScroll: true }),
    /** Empties the box, unless it holds another question than the one now asked. */
    clearIfAsked(text) {
      if (input.value.trim() === text) clear();
    },
    /** Puts a question back in the box, unless another has been begun. */
    restore(text, turn) {
      if (!input.value) [input.value, follows.checked] = [text, Boolean(turn)];
      fitToText();
    },
    /** Sets the turn that the next question may follow, or null for none. */
    setFollowable(turn) {
      lastTurn = turn;
      followUpLabel.hidden = !turn;
      if (turn) setChildren(followUpText, "Follow on from ", el("q", {}, turn.text));
    },
  };
}

/**
 * Returns the questions in a text: one for each line, bullet or number. A wrapped line stays with its question, and a
 * heading such as "Overnight:" goes before each question under it, since it may change what they mean.
 */
export function splitQuestions(text) {
  const lines = text
    .split(/[\n\r\u2028]/)
    .flatMap(splitInlineList)
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  if (lines.length < 2) return text.trim() ? [lines[0]?.trim().replace(/^[-*•]\s+/, "") ?? text.trim()] : [];
  const questions = [];
  let [heading, inItem] = ["", false];
  for (const line of lines) {
    const isMarked = LIST_MARKER.test(line.trim());
    const words = line.trim().replace(LIST_MARKER, "");
    const isWrapped = UNFINISHED.test(questions.at(-1) ?? "") || (inItem && /^\s/.test(line));
    if (words.endsWith(":") && line !== lines.at(-1)) heading = PLAIN_HEADING.test(words) ? "" : `${words} `;
    else if (isWrapped && !isMarked) questions.push(`${questions.pop()} ${words}`);
    else if (words) {
      questions.push(heading + words);
      inItem = isMarked;
    }
  }
  return questions;
}

/** Splits "1. last K 2. last Mg", or items between bullets, where copying has lost the line breaks. */
function splitInlineList(line) {
  const numbered = line.split(/\s(?=\d{1,2}[.)]\s)/);
  const items = numbered[0].endsWith(":") ? numbered.slice(1) : numbered;
  const countsUp = items.every((item, at) => new RegExp(`^\\s*${at + 1}[.)]\\s`).test(item));
  return items.length > 1 && countsUp ? numbered : line.split(/\s(?=•)/);
}

/**
 * Guesses whether a question depends on the one before. It only ticks a box, which the clinician sees and may change.
 * A whole question is asked afresh, since a model may carry a period or a name into one that should have none.
 * One word alone is a fragment, but `inList` it is an item like the rest.
 */
export function looksLikeFollowUp(question, inList = false) {
  const words = question
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/[?.!,]/g, " ")
    .replace(/\s+/g, " ")
    .trim();
  return FOLLOW_UP_PATTERNS.some((pattern) => pattern.test(words)) || (!inList && /^\S+$/.test(words));
}
