// The manual's pages and their fenced blocks, for the tests that run them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

/** @typedef {{ page: string, language: string, code: string }} Block */

export const TARGET = resolve(process.env.CARGO_TARGET_DIR ?? "target");
export const read = (/** @type {string} */ path) => readFileSync(path, "utf8");

/** The project's files, whether or not they are committed yet. @param {...string} patterns */
export function projectFiles(...patterns) {
  const listing = execFileSync("git", ["ls-files", "-coz", "--exclude-standard", ...patterns], { encoding: "utf8" });
  return [...new Set(listing.split("\0"))].filter(existsSync);
}

export const PAGES = projectFiles("*.md");

/** @type {Block[]} */
export const BLOCKS = PAGES.flatMap((page) =>
  [...read(page).matchAll(/(```|~~~)(.*)\n([^]*?)\1/g)].map(([, , language, code]) => ({ page, language, code })),
);

/** The page's one block with this text in it. @param {string} page @param {string} text */
export function blockWith(page, text) {
  const found = BLOCKS.filter((block) => block.page === page && block.code.includes(text));
  assert.equal(found.length, 1, `${found.length} blocks of ${page} have ${JSON.stringify(text)} in them`);
  return found[0];
}

/** That block's code. Call it with two plain strings, so that it is seen to be tested. @param {string} page @param {string} text */
export const sample = (page, text) => blockWith(page, text).code;

/** The lines of a shell block, without comments. @param {string} code */
export const commandsIn = (code) => code.replace(/\\\n/g, "").replace(/(^|\s+)#.*/gm, "").split("\n").filter(Boolean);

/** An empty folder, which stays so that it can be looked at. @param {string} name */
export function scratch(name) {
  const folder = join(TARGET, "manual", name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}
