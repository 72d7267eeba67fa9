/** From the host's messages to Memwell's message lines. */

import { TOOLS } from "./tools.ts";

interface Part {
  type?: string;
  text?: string;
  id?: string;
  name?: string;
  arguments?: Record<string, unknown>;
}

interface Message {
  role?: string;
  content?: string | Part[];
  timestamp?: number;
  stopReason?: string;
  toolCallId?: string;
  provenance?: { kind?: string };
}

const ROLES: Record<string, string> = { user: "user", assistant: "assistant", toolResult: "tool" };

/** What came out of Memwell mustn't go back in. The host may call a tool through `tool_call`. */
function callsMemwell({ type, name, arguments: given }: Part): boolean {
  const called = name === "tool_call" ? `${given?.id ?? given?.name}`.split(":").at(-1) : name;
  return type === "toolCall" && TOOLS.some((tool) => tool.name === called);
}

function partsOf({ content = [] }: Message): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/**
 * Each has a ref, so it is stored once however often it is reported, and stays forgotten.
 *
 * The host gives a user's message another time when it saves or retries it, so that is known by its
 * answer's time. It waits for one, unless the session `isOver`.
 */
export function linesOf(
  session: string,
  messages: unknown[],
  { isGroup, isOver }: { isGroup: boolean; isOver: boolean },
): string[] {
  const said = (messages as Message[]).filter(
    (message) => message?.role && message.role in ROLES && message.stopReason !== "error",
  );
  const calls = said.flatMap(partsOf).filter(callsMemwell);
  const ownCalls = new Set(calls.map(({ id }) => id));
  const lines: string[] = [];
  let answer: Message | undefined;
  for (const message of said.toReversed()) {
    const { role = "", timestamp, toolCallId, provenance } = message;
    answer = role === "assistant" ? message : answer;
    const dated = role === "user" && (answer || !isOver) ? answer : message;
    if (!dated || (toolCallId && ownCalls.has(toolCallId))) {
      continue;
    }
    const parts = partsOf(message);
    const texts = parts.filter((part) => part.type === "text").map((part) => part.text);
    // Another session or a timer may speak in the user's place, and in a group anyone.
    const isTheUsers = !isGroup && (provenance?.kind ?? "external_user") === "external_user";
    const line = {
      ref: [session, role, toolCallId ?? dated.timestamp].join("/"),
      session,
      at: timestamp,
      role: ROLES[role],
      text: texts.join("\n").toWellFormed(),
      tool_calls: parts
        .filter((part) => part.type === "toolCall" && !callsMemwell(part))
        .map(({ id, name, arguments: given }) => ({ id, name, arguments: given })),
      tool_call_id: toolCallId,
      trust: role === "user" && !isTheUsers ? "external" : undefined,
      relayed: true,
    };
    lines.push(`${JSON.stringify(line)}\n`);
  }
  return lines.reverse();
}
