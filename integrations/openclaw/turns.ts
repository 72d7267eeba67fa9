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

/** These read Memwell or the host's history, so what they return is stored already, or forgotten. */
const REMEMBERING = [...TOOLS.map(({ name }) => name), "sessions_history", "sessions_search"];

/** The host may call a tool through `tool_call`. */
function remembers({ type, name, arguments: given }: Part): boolean {
  const called = name === "tool_call" ? `${given?.id ?? given?.name}`.split(":").at(-1) : name;
  return type === "toolCall" && REMEMBERING.includes(called ?? "");
}

function partsOf({ content = [] }: Message): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function textOf(message: Message): string {
  const texts = partsOf(message).filter((part) => part.type === "text");
  return texts
    .map((part) => part.text)
    .join("\n")
    .trim()
    .toWellFormed();
}

/** The host sends a message that got no answer again with the next, and saves the two apart. */
function saidIn(messages: unknown[]): Message[] {
  const said: Message[] = [];
  for (const message of messages as Message[]) {
    const last = said.at(-1);
    if (message?.role === "user" && last?.role === "user") {
      const [before, now] = [textOf(last), textOf(message)];
      const content = now.startsWith(before) ? now : `${before}\n${now}`;
      said[said.length - 1] = { ...last, ...message, content };
    } else if (message?.role && message.role in ROLES && message.stopReason !== "error") {
      said.push(message);
    }
  }
  return said;
}

/** Meets all but the turns that the model has before it. A session's id outlasts a reset. */
export function unlessShown(session: string, messages: unknown[]): object {
  const first = saidIn(messages)[0]?.timestamp ?? Date.now();
  const ofThisChat = { eq: [["metadata", "chat"], session] };
  return { not: { all: [ofThisChat, { ge: [["metadata", "sent"], first] }] } };
}

export function lastTimeIn(messages: unknown[]): number {
  return (messages as Message[]).findLast((it) => it?.timestamp)?.timestamp ?? 0;
}

/**
 * The messages after `start`, or else from the last prompt on. A further prompt within the turn may
 * have come from any chat.
 */
export function ownTurn(messages: unknown[], start: number | undefined): unknown[] {
  const all = messages as Message[];
  const isPrompt = (it: Message): boolean => it?.role === "user";
  const first =
    start === undefined
      ? all.findLastIndex(isPrompt)
      : all.findIndex((it) => isPrompt(it) && (it.timestamp ?? 0) > start);
  const marked = (it: Message, at: number): Message =>
    at > 0 && isPrompt(it) ? { ...it, provenance: { kind: "unknown" } } : it;
  return first < 0 ? [] : all.slice(first).map(marked);
}

interface Circumstances {
  isGroup: boolean;
  isOver: boolean;
  /** Another session or a timer has sent the last prompt, which the host marks only later. */
  isRelayed: boolean;
}

/**
 * Each has a ref, so it is stored once and stays forgotten, even in a fork of its session.
 *
 * The host gives a user's message another time when it saves or retries it, so that is known by its
 * answer's time. It waits for one, unless the session is over.
 */
export function linesOf(session: string, messages: unknown[], about: Circumstances): string[] {
  const said = saidIn(messages);
  const prompt = said.findLast(({ role }) => role === "user");
  const calls = said.flatMap(partsOf).filter(remembers);
  const leftOut = new Set(calls.map(({ id }) => id));
  const lines: string[] = [];
  let answer: Message | undefined;
  for (const message of said.toReversed()) {
    const { role = "", timestamp, toolCallId, provenance } = message;
    answer = role === "assistant" ? message : answer;
    const dated = role === "user" && (answer || !about.isOver) ? answer : message;
    if (!dated || (toolCallId && leftOut.has(toolCallId))) {
      continue;
    }
    const isRelayed = message === prompt && about.isRelayed;
    const isTheUsers = !about.isGroup && !isRelayed && isAPersons(provenance);
    const line = {
      ref: [role, dated.timestamp, toolCallId].filter(Boolean).join("/"),
      session,
      at: timestamp,
      role: ROLES[role],
      text: textOf(message),
      tool_calls: partsOf(message)
        .filter((part) => part.type === "toolCall" && !remembers(part))
        .map(({ id, name, arguments: given }) => ({ id, name, arguments: given })),
      tool_call_id: toolCallId,
      trust: role === "user" && !isTheUsers ? "external" : undefined,
      metadata: { chat: session, sent: dated.timestamp },
      relayed: true,
    };
    lines.push(`${JSON.stringify(line)}\n`);
  }
  return lines.reverse();
}

/** The host names no origin for what is typed at it directly. */
export function isAPersons(provenance: { kind?: string } | undefined): boolean {
  return (provenance?.kind ?? "external_user") === "external_user";
}
