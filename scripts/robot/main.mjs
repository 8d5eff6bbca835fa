// Generates the demo robot: node scripts/robot/main.mjs [OUTPUT.glb]

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { assembleRobot } from "./assemble.mjs";

const path = process.argv[2] ?? fileURLToPath(new URL("../../testdata/robot.glb", import.meta.url));
const bytes = assembleRobot();
mkdirSync(dirname(path), { recursive: true });
writeFileSync(path, bytes);
console.log(`wrote ${path} (${bytes.length} bytes)`);
