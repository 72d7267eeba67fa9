// Telling what happened, what went wrong, and what to do next.

import { Problem } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/text.js";
import { icon } from "./icons.js";

/** @typedef {import("../lib/dom.js").Child} Child */

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * A sentence in which `this` is code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split(/`([^`]*)`/).map((part, place) => (place % 2 ? h("code", {}, part) : part));
}

/**
 * @param {unknown} error
 * @param {...Child} more
 */
export function problem(error, ...more) {
  const detail = error instanceof Error ? error.message : String(error);
  // Pointing to the schema only helps a programmer.
  const hint = error instanceof Problem && !error.hint?.includes("/openapi.json") && error.hint;
  return h(
    "div",
    { class: "notice bad", role: "alert" },
    h("strong", {}, withCode(capital(detail))),
    hint && h("p", {}, withCode(`${capital(hint)}.`)),
    ...more,
  );
}

/** @param {string} text */
export function toast(text) {
  const element = h("div", "toast", text);
  toasts.append(element);
  setTimeout(() => element.remove(), 3000 + text.length * 50);
}

/**
 * It stays until it is closed.
 * @param {unknown} error
 */
export function report(error) {
  const close = h("button", { type: "button", onclick: () => element.remove() }, "Close");
  const element = problem(error, close);
  toasts.append(element);
}

/**
 * Says that a write is done, or what the guard made of it.
 * @param {string} done
 * @param {Screened} reply
 */
export function outcome(done, { held, findings = [] }) {
  const causes = findings.map((finding) => finding.what).join(", ");
  if (held === "pending") return "The space is shared, so this waits under Review.";
  if (held || findings.some((finding) => finding.action === "quarantine")) {
    return `The guard holds this under Review${causes && `, because of ${causes}`}.`;
  }
  const redactions = findings.filter((finding) => finding.action === "redact");
  const redacted = redactions.map((finding) => finding.what).join(", ");
  const sentences = [done];
  if (redacted) sentences.push(`The guard has redacted ${redacted}.`);
  if (findings.some((finding) => finding.action === "quote")) {
    sentences.push("It reads like an attack, so models see it quoted.");
  }
  return sentences.join(" ");
}

/**
 * @param {import("./icons.js").Icon} picture
 * @param {string} title
 * @param {string} nextStep
 * @param {...Child} actions
 */
export function empty(picture, title, nextStep, ...actions) {
  return h(
    "div",
    "empty",
    icon(picture),
    h("h2", {}, title),
    h("p", {}, withCode(nextStep)),
    ...actions,
  );
}
