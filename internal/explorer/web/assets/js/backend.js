import { server } from "./api.js";
import { fromDigest } from "./digest.js";

const digest = document.getElementById("digest")?.textContent;

export const isReport = Boolean(digest);
export const backend = digest ? fromDigest(JSON.parse(digest)) : server;
