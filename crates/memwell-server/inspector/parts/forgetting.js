// Forgetting, after a look at what it takes along.

import { adjust } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { counted, excerpt } from "../lib/text.js";
import { button } from "./controls.js";
import { previewed } from "./dialog.js";
import { byline, pageNames, textOf } from "./labels.js";

/**
 * @param {import("../lib/api.js").Space} space
 * @param {{id: string, session?: string | null, source?: string}} memory
 */
export const forgetButton = (space, memory) =>
  button("Forget…", () => ask(space, memory), "danger");

/** @type {(...given: Parameters<typeof forgetButton>) => void} */
function ask(space, { id, session, source }) {
  /** @type {[object, string][]} */
  const scopes = [[{ ids: [id] }, "Only this"]];
  if (session) scopes.push([{ session }, `The whole session ${session}`]);
  if (source) scopes.push([{ source }, `Everything from the source ${source}`]);
  previewed({
    title: "Forget for good?",
    question: "What to forget",
    scopes,
    action: "Forget",
    isFinal: true,
    plan: (scope, signal) => space.ask("/forget", { scope, dry_run: true }, signal),
    describe: consequences,
    async write(scope, afterwards) {
      /** @type {Forgotten} */
      const done = await space.write("POST", "/forget", { scope });
      afterwards(() => adjust({ id: null }));
      if (done.hidden) return `Hid ${counted(done.hidden, "memory")}, for the owner to decide on.`;
      const due = done.wipe_due ? " Its bytes are wiped once another process stops reading." : "";
      return `Forgot ${counted(done.erased, "memory")}.${due}`;
    },
  });
}

/** @param {Forgotten} plan */
function consequences({ erased, derived, hidden, checkpoints, pages, still_in, ...plan }) {
  const points = [
    erased && `${counted(erased, "memory")} will be erased, with every earlier version.`,
    derived &&
      `What was drawn from it goes too: ${derived === 1 ? "1 fact or summary" : `${derived} facts and summaries`}.`,
    plan.statements &&
      `The words that state it go from ${counted(plan.statements, "memory")}, as shown below.`,
    hidden && `${counted(hidden, "memory")} will only be hidden, until the owner decides.`,
    checkpoints && `${counted(checkpoints, "checkpoint")} will be erased.`,
    pages && `Text goes from ${pageNames(pages)}.`,
    still_in && `Some of the same words stay in ${pageNames(still_in)}.`,
    plan.repeated_in &&
      `Some of the same words stay in ${counted(plan.repeated_in.length, "memory")} of that session.`,
    plan.out_of_reach && `Out of reach: ${plan.out_of_reach.join("; ")}.`,
  ];
  return [pointList(points), examples(plan.examples ?? [])];
}

/** @param {(string | 0 | false | undefined)[]} points */
export const pointList = (points) =>
  h(
    "ul",
    "points",
    points.map((point) => (point ? h("li", {}, point) : null)),
  );

/** @param {Memory[]} memories */
export function examples(memories) {
  const items = memories.map((memory) => h("li", "row", byline(memory), excerpt(textOf(memory))));
  return items.length > 0 && h("ul", "rows boxed", items);
}
