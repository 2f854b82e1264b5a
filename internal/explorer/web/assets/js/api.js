/** @import { Backend } from "./types.js" */

/**
 * Asks again for as long as the server is working through the graph.
 * @template T
 * @param {string} path
 * @param {RequestInit} [request]
 * @returns {Promise<T>}
 */
async function ask(path, request) {
  for (;;) {
    const response = await fetch(`api/${path}`, request).catch((error) => {
      throw request?.signal?.aborted ? error : new Error("The server does not answer. Is 'bloodline serve' still running?");
    });
    const body = await response.json().catch(() => {
      throw new Error(`The server answered ${response.status} ${response.statusText}.`);
    });
    if (!response.ok) throw new Error(body.error);
    if (response.status !== 202) return body;
  }
}

/** @type {Backend} */
export const server = {
  status: () => ask("status"),
  databases: (params, signal) => ask(`databases?${params}`, { signal }),
  tables: (params, signal) => ask(`tables?${params}`, { signal }),
  owners: (params, signal) => ask(`owners?${params}`, { signal }),
  search: (params, signal) => ask(`search?${params}`, { signal }),
  graph: (params, signal) => ask(`graph?${params}`, { signal }),
  tags: (_, signal) => ask("tags", { signal }),
  tagged: (params, signal) => ask(`tagged?${params}`, { signal }),
  ttl: (params, signal) => ask(`ttl?${params}`, { signal }),
  coverage: (params, signal) => ask(`coverage?${params}`, { signal }),
  proposals: () => ask("proposals"),
  unused: (params, signal) => ask(`unused?${params}`, { signal }),
  source: (params, signal) => ask(`source?${params}`, { signal }),
  playground: (trial, signal) => ask("playground", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(trial), signal }),
};
