// Names each crate and npm package in the lock files whose licence is not known to be permissive.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const ALLOWED = ["Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "ISC", "MIT", "Unicode-3.0", "Zlib"];
/** @type {Record<string, string[]>} */
const EXCEPTIONS = {
  // The viewer's fonts, which may be embedded in any program.
  epaint_default_fonts: ["OFL-1.1", "Ubuntu-font-1.0"],
  // Only ESLint uses it.
  argparse: ["Python-2.0"],
};

/**
 * Whether an SPDX expression can be met. Older crates write `/` for `OR`.
 * @param {string} expression @param {string[]} allowed
 * @returns {boolean}
 */
function isMet(expression, allowed) {
  const inner = /\(([^()]*)\)/.exec(expression);
  if (inner) return isMet(expression.replace(inner[0], isMet(inner[1], allowed) ? allowed[0] : "none"), allowed);
  return expression.split(/ OR |\//).some((choice) => choice.split(" AND ").every((id) => allowed.includes(id.trim())));
}

/** @typedef {{ name: string, version: string, license?: string, source?: string }} Package */
const root = new URL("..", import.meta.url);
const command = ["metadata", "--format-version=1", "--all-features", "--locked"];
const metadata = execFileSync("cargo", command, { cwd: root, encoding: "utf8", maxBuffer: Infinity });
/** @type {Package[]} */
const crates = JSON.parse(metadata).packages;
/** @type {[string, Package][]} */
const modules = Object.entries(JSON.parse(readFileSync(new URL("package-lock.json", root), "utf8")).packages);

// The project's own packages have no source, or no path.
const packages = [
  ...crates.filter(({ source }) => source),
  ...modules.filter(([path]) => path).map(([path, found]) => ({ ...found, name: path.replace(/.*node_modules\//, "") })),
];
const refused = packages.filter(({ name, license }) => !isMet(license ?? "", [...ALLOWED, ...(EXCEPTIONS[name] ?? [])]));
for (const { name, version, license } of refused) console.log(`${name} ${version}: ${license ?? "no licence"}`);
console.log(`${packages.length - refused.length} of ${packages.length} packages have an allowed licence`);
process.exitCode = Number(refused.length > 0);
