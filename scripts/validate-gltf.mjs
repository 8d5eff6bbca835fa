// Prints each error that the Khronos validator finds in the given .glb files, one a line.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

/** @typedef {{ severity: number, code: string, message: string, pointer?: string }} Message */
/** @type {{ validateBytes(bytes: Uint8Array): Promise<{ issues: { messages: Message[] } }> }} */
const validator = createRequire(import.meta.url)("gltf-validator");
const ERROR = 0;

for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(file)));
  for (const { code, message, pointer } of issues.messages.filter(({ severity }) => severity === ERROR)) {
    console.log(`${file}: ${code} at ${pointer}: ${message}`);
    process.exitCode = 1;
  }
}
