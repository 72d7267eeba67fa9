// The API's replies, as far as the inspector reads them. /openapi.json has them whole.

type Counts = Partial<Record<string, number>>;
type Span = { start: number; end: number };
type Finding = { what: string; action: string };
type PageName = { kind: string; name: string };
type Usage = { calls: number; input_tokens: number; output_tokens: number; cost: number };
type Share = { signal: string; value: number; share: number };
type SpaceSummary = { name: string; memories: number; zone: string };
type Entity = { name: string; type: string | null; aliases: string[]; facts: number };
type DayCount = { date: string; memories: Counts };
type Screened = { status?: string; held?: string; findings?: Finding[] };

type Memory = Screened & {
  id: string;
  ref: string | null;
  kind: string;
  text: string;
  at: string;
  trust: string;
  role: string;
  speaker: string | null;
  session: string | null;
  source: string;
  writer: string;
  place?: { document: string; headings: string[] };
  tags: string[];
  metadata: Record<string, unknown>;
  version: number;
  created_at: string;
  updated_at: string;
  archived?: boolean;
  hidden?: boolean;
  tool_calls?: { name: string; arguments: string }[];
  intent?: string;
};

type Hit = Memory & {
  score: number;
  fact?: Fact;
  superseded?: boolean;
  passage: Span;
  matches: Span[];
  explain?: Share[];
};

type Fetched = Memory & {
  earlier_versions: { version: number; text: string; updated_at: string }[];
  recall_count: number;
};

type Around = { memories: Memory[]; has_earlier: boolean; has_later: boolean };

type Fact = {
  id: string;
  text: string;
  subject: string;
  relation: string | null;
  object: string | null;
  status: string;
  valid_at: string | null;
  invalid_at: string | null;
  created_at: string;
  expired_at: string | null;
  superseded_by: string | null;
  trust: string;
  sources: string[];
  archived: boolean;
};

type Step = {
  id: string;
  op: string;
  explanation: string;
  text: string;
  source: string | null;
  quote: string | null;
  writer: string;
  said_at: string;
  recorded_at: string;
  withdrawn_at: string | null;
};

type Why = { facts: Fact[]; steps: Step[]; sources: Memory[] };
type Graph = { entities: Entity[]; facts: Fact[]; truncated: boolean };

type Forgotten = {
  erased: number;
  derived?: number;
  statements?: number;
  hidden?: number;
  checkpoints?: number;
  pages?: PageName[];
  examples?: Memory[];
  still_in?: PageName[];
  repeated_in?: string[];
  out_of_reach?: string[];
  wipe_due?: boolean;
};

type ContextItem = { layer: string; space: string; name?: string; id?: string; tokens: number };

type Context = {
  text: string;
  tokens: number;
  items: ContextItem[];
  left_out: ContextItem[];
  layers: Partial<Record<string, { tokens: number; shown: number; left_out: number }>>;
  warnings: string[];
};

type Page = Screened & {
  kind: string;
  label?: string;
  path?: string;
  name?: string;
  value?: string;
  text?: string;
  description?: string | null;
  limit?: number | null;
  read_only?: boolean;
  version: number;
  action: string;
  trust: string;
  generated: boolean;
  updated_at: string;
  writer: string;
};

type Change = {
  number: number;
  at: string;
  writer: string;
  action: string;
  cause: string;
  detectors?: string[];
  count: number;
  memories: Memory[];
  steps?: Step[];
  page?: PageName;
};

type RolledBack = {
  memories: number;
  examples: Memory[];
  facts_undone: string[];
  facts_reopened: string[];
  edits_undone: number;
  restored: number;
  pages: PageName[];
  memories_to_check?: string[];
  pages_to_check?: PageName[];
};

type Stats = {
  memories: Counts;
  sessions: number;
  model: string;
  embedded: number;
  jobs: { pending: number; failed: number; last_error: string | null; by_policy: Counts };
  current_facts: number;
  archived: number;
  hidden: number;
  held: Counts;
  proposals: number;
  operations: Partial<Record<string, { count: number; share: number }>>;
  recall_count: number;
  llm: Usage;
  llm_today: Usage;
};

type Dream = {
  number: number;
  at: string;
  policy: string;
  items: { action: string; id: string | null; text: string | null }[];
  failures: string[];
  undone_at: string | null;
};
