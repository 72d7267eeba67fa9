/** Each tool is one of Memwell's MCP tools, which hold it to an agent's trust. */

export type Arguments = Record<string, unknown>;

/** Calls an MCP tool, and returns its structured result. */
export type Call = (tool: string, given: Arguments) => Promise<Arguments>;

export interface Tool {
  name: string;
  label: string;
  description: string;
  properties: Record<string, Arguments>;
  required: string[];
  run(given: Arguments, call: Call, session: string): Promise<Arguments>;
}

const scope = (description: string, ...more: string[]): Arguments => ({
  type: "string",
  enum: ["session", "long-term", ...more],
  description,
});

const ID = { type: "string", description: "A whole id, or a short one from the prompt" };

export const TOOLS: Tool[] = [
  {
    name: "memory_search",
    label: "Memory Search",
    description:
      "Search memory: earlier conversations, notes and facts. Ask in natural language, with any " +
      "names and dates. A score under 0.1 is probably beside the point.",
    properties: {
      query: { type: "string" },
      maxResults: { type: "integer", description: "Default 10" },
      minScore: { type: "number" },
      scope: scope("Default all", "all"),
    },
    required: ["query"],
    async run({ query, maxResults, minScore, scope = "all" }, call, session) {
      const k = Number(maxResults ?? 10);
      const searches = [
        ...(scope === "session" ? [] : [{}]),
        ...(scope === "long-term" ? [] : [{ session }]),
      ];
      const found = await Promise.all(searches.map((it) => call("recall", { query, k, ...it })));
      const all = found.flatMap(({ hits }) => hits as { id: string; score: number }[]);
      // A turn of this session is found twice, and its score among all memories is the one to keep.
      const hits = all
        .filter(({ id }, at) => all.findIndex((first) => first.id === id) === at)
        .filter(({ score }) => score >= Number(minScore ?? 0))
        .sort((a, b) => b.score - a.score);
      return { hits: hits.slice(0, k) };
    },
  },
  {
    name: "memory_get",
    label: "Memory Get",
    description: "Read one memory in full.",
    properties: { id: ID, offset: { type: "integer", description: "A reply's next_offset" } },
    required: ["id"],
    run: ({ id, offset }, call) => call("get", { id, offset }),
  },
  {
    name: "memory_add",
    label: "Memory Add",
    description:
      "Save a conclusion, preference or decision as one self-contained statement. What is said " +
      "is stored anyway; don't save what you have just recalled.",
    properties: {
      text: { type: "string" },
      scope: scope("A session's note is seen only in it. Default long-term"),
    },
    required: ["text"],
    run: ({ text, scope }, call, session) =>
      call("remember", { text, session: scope === "session" ? session : null }),
  },
  {
    name: "memory_list",
    label: "Memory List",
    description: "List memories, the latest first.",
    properties: {
      scope: scope("Default long-term"),
      kind: { type: "string", enum: ["message", "note", "fact", "summary"] },
      limit: { type: "integer" },
      cursor: { type: "string", description: "A reply's next" },
    },
    required: [],
    run: ({ scope, kind, limit, cursor }, call, session) =>
      call("list", { kind, limit, cursor, session: scope === "session" ? session : null }),
  },
  {
    name: "memory_forget",
    label: "Memory Forget",
    description:
      "Erase a memory, and what was derived from it, when the user asks. What you didn't write " +
      "is only hidden until the user confirms.",
    properties: { id: ID },
    required: ["id"],
    run: ({ id }, call) => call("forget", { id }),
  },
];
