// The answers of the API, as package explorer writes them.

export interface Place { file: string; line: number; start?: number; end?: number; scanned: boolean; version?: string }
export interface Ref { table: string; column?: string; key?: string }
export interface Page<T> {
  total: number;
  items: T[];
  /** In a report, how many items of the unfiltered list were left out. */
  omitted?: number;
}
export interface Gaps { total: number; first: { place: Place; message: string }[] }
export type Severity = "error" | "warning" | "note";
export interface Diagnostic { file: string; line: number; severity: Severity; code: string; message: string; help?: string }

export interface Status {
  project: string; version: string; scanned: string; stale: string;
  files: number; statements: number; failed: number; tables: number; columns: number; edges: number;
  tags: string[]; roles: string[]; dialects: string[]; example: string;
  coverage: { certain: number; guessed: number; unknown: number; unread_files: number };
}
/** What a name in the graph stands for. */
export type Nature = "table" | "consumer" | "path" | "external" | "vague";
export interface Database { name: string; kind: Nature; tables: Page<string> }
export interface Listed { name: string; kind: Nature; database: string; view: boolean; open: boolean; columns: number; comment?: string; owners: string[] }
export interface Tables extends Page<Listed> { counts: Partial<Record<Nature, number>> }
export interface Owner { name: string; tables: number }
export interface Match { kind: "tag" | "database" | "table" | "column" | "key"; name: string; table?: string; comment?: string }
export interface Matches extends Page<Match> { pending: boolean }

export type Kind = "identity" | "transformation" | "aggregation" | "conditional" | "window" | "filter" | "join" | "group_by" | "sort";
export interface Column { name: string; type?: string; comment?: string; partition?: boolean; tags?: string[] }
export interface Card {
  name: string; view: boolean; open: boolean; comment?: string; owner?: string; place?: Place; tags?: string[];
  kind: Nature; database: string; catalog?: string; location?: string; owners?: string[]; writers: Page<Place>;
  columns: Column[]; more_upstream: number; more_downstream: number;
}
export interface Edge {
  from: Ref; to: Ref; kind: Kind; certain: boolean; place: Place;
  /** The page gives it, for URLs. */
  id?: string;
}
export interface Reach { columns: number; steps: number; tables: Page<{ name: string; columns: number }>; complete: boolean }
export interface Diagram { tables: Card[]; links: Edge[]; edges: Edge[]; truncated: boolean; tags_missing?: string }
export interface Neighbourhood extends Diagram {
  table: string; column: Ref | null; path: Ref[]; reach: Reach | null; gaps: Gaps;
  /** In a report, the tables shown that have neighbours outside it. */
  bordering?: string[];
}
export interface Excerpt {
  file: string; line: number; first_line: number; before: string; marked: string; after: string; whole: boolean; anchor: string; lost: boolean;
}

export interface Tag {
  name: string; names: number; tables: number; declared: number; uncertain: number;
  masks: string[]; databases: { name: string; names: number }[];
}
export interface Tags { tags: Tag[]; gaps: Gaps; diagnostics: Diagnostic[] }
export interface Hop { name: string; tag: string; kind: Kind | "declared"; certain: boolean; place: Place | null }
export interface Tagged { name: string; owners?: string[]; doubt?: string; via: Hop[]; skipped?: number }

export interface Verdict {
  status: "bounded" | "unbounded" | "unknown" | "unread"; lookback_days: number | null; ttl_days: number | null;
  pinned: string[]; keep_latest: boolean; because: Place | null; reason?: string;
}
export interface Kept extends Verdict {
  name: string; retention_days?: number; too_short?: Place; saved_days: number; saved_bytes: number;
  owners?: string[]; inferred?: boolean; columns: KeptColumns[];
}
export interface KeptColumns extends Verdict { names: string[]; saved_bytes: number; feeds_only_unread?: boolean }
export interface Retention extends Page<Kept> {
  counts: Record<"bounded" | "unbounded" | "unknown" | "too_short", number>;
  sized: boolean; saved_bytes: number; gaps: Gaps; diagnostics: Diagnostic[];
}

export interface Waste { kind: "table" | "columns" | "duplicate"; name: string; owners: string[]; place: Place | null; with: string[]; bytes: number }
export interface Unused extends Page<Waste> { counts: Record<Waste["kind"], number>; sized: boolean; bytes: number; gaps: Gaps; diagnostics: Diagnostic[] }

export interface Cause { code: string; severity: Severity; count: number; errors: number; meaning: string; fix: string; advice: { help: string; count: number }[] }
export interface Proposals { yaml: string }
export interface Finding { severity: Severity; code: string; message: string; help?: string; place: Place }
export interface Coverage extends Page<Finding> { causes: Cause[] }

export interface Trial { sql: string; dialect: string; role: string; timing: string }
export interface Access {
  tables: { table: string; action: string; columns: { name: string; uses: string[] }[]; rows: Record<string, string[]> | null }[];
  complete: boolean; allowed?: boolean; missing?: string[]; reasons?: string[]; diagnostics: Diagnostic[];
}
export interface Rewrite {
  refused: boolean; reason?: string; sql?: string; diagnostics: Diagnostic[];
  changes: { line: number; kind: string; name: string; output?: string; method?: string; reason: string }[];
}
export interface Outcome { lineage: Diagram; diagnostics: Finding[]; permissions: Access; mask: Rewrite; raw: { name: string; reason: string }[] }

export interface Digest {
  status: Status; databases: Page<Database>; tags: Tags; tagged: Record<string, Page<Tagged>>;
  ttl: Retention; coverage: Coverage; graph: Diagram; gaps: Record<string, Gaps>;
  tables: Tables; owners: Page<Owner>; unused: Unused; edges_cut: boolean; keys: string[];
}

// What the pages are made of.

type Ask<T> = (params: URLSearchParams, signal?: AbortSignal) => Promise<T>;

/** Where answers come from: the server, or the digest in a report, which has no SQL and no playground. */
export interface Backend {
  status(): Promise<Status>;
  databases: Ask<Page<Database>>;
  tables: Ask<Tables>;
  owners: Ask<Page<Owner>>;
  search: Ask<Matches>;
  graph: Ask<Neighbourhood>;
  tags: Ask<Tags>;
  tagged: Ask<Page<Tagged>>;
  ttl: Ask<Retention>;
  coverage: Ask<Coverage>;
  unused: Ask<Unused>;
  proposals?: () => Promise<Proposals>;
  source?: Ask<Excerpt>;
  playground?: (trial: Trial, signal: AbortSignal) => Promise<Outcome>;
}

/** A page. It keeps its element while the URL's parameters change. */
export interface View {
  element: HTMLElement;
  update(params: URLSearchParams, status: Status, signal: AbortSignal): Promise<void>;
}

export type Child = Node | string | number | false | null | undefined | Child[];
export type Attributes = Record<string, string | number | boolean | null | undefined | ((event: Event) => void)>;
/** New values for some of a URL's parameters; "" and null remove one. */
export type Changes = Record<string, string | string[] | number | null | undefined>;
export interface Point { x: number; y: number }
export interface Box extends Point { width: number; height: number }
