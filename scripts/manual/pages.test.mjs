// The pages themselves: every block is some test's, and what they link to or quote exists.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { vat } from "../engine-tests/fixtures.mjs";
import { BLOCKS, blockWith, PAGES, projectFiles, read } from "./pages.mjs";

test("every block is taken by a test", () => {
  const tests = projectFiles("*.test.mjs", "vat-cli/tests").map(read).join("\n");
  const calls = tests.matchAll(/\b(?:sample!?|transcribes)\(\s*"([^"]+\.md)",\s*"([^"]+)"/g);
  const taken = new Set([...calls].map(([, page, text]) => blockWith(page, text)));
  // commands.test.mjs takes all the shell blocks.
  assert.deepEqual(BLOCKS.filter((block) => block.language !== "sh" && !taken.has(block)), []);
});

test("every link leads to a file, and to a heading in it", () => {
  const anchor = (/** @type {string} */ heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-");
  for (const page of PAGES) {
    for (const [link, path, heading] of read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)) {
      const file = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(file), `${page}: ${link}`);
      const headings = heading ? [...read(file).matchAll(/^#+ (.*)/gm)].map(([, text]) => anchor(text)) : [""];
      assert.ok(headings.includes(heading), `${page}: ${link}`);
    }
  }
});

test("the README lists every page", () => {
  assert.deepEqual(PAGES.filter((page) => page.startsWith("docs/") && !read("README.md").includes(`](${page})`)), []);
});

test("the options in running text are vat's", () => {
  const help = ["bake", "inspect", "pose", "preview", "verify", "view"].map((name) => vat(name, "--help")).join("");
  const known = new Set(help.match(/--[a-z-]+/g));
  // That page also names the benchmarks' options.
  for (const page of PAGES.filter((page) => page.startsWith("docs/") && page !== "docs/performance.md")) {
    const named = (read(page).match(/`(vat |--)[^`]*`/g) ?? []).flatMap((span) => span.match(/--[a-z-]+/g) ?? []);
    assert.deepEqual(named.filter((option) => !known.has(option)), [], page);
  }
});

test("the messages that troubleshooting quotes are in the source", () => {
  const source = projectFiles("vat-*/src/*.rs").map(read).join("\n");
  const quoted = [...read("docs/troubleshooting.md").matchAll(/^\| `([^`]+)` \|/gm)].map(([, message]) => message);
  assert.ok(quoted.length > 10);
  assert.deepEqual(quoted.filter((message) => !source.includes(message)), []);
});
