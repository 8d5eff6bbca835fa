// node screenshot.mjs VAT MODEL PNG: a picture of the viewer with a character selected.
import { writeFileSync } from "node:fs";
import { encodePng } from "../lib/png.mjs";
import { openDesktop } from "./desktop.mjs";

const [vat, model, png] = process.argv.slice(2);
const desktop = await openDesktop(1100, 620);
try {
  const viewer = await desktop.view(vat, model);
  // Between the characters a click finds only the floor.
  for (let x = 560; x < 900 && viewer.frames.at(-1)?.selected === null; x += 25) {
    viewer.click(x, 400);
    const seen = viewer.frames.length;
    await viewer.frame("the answer", () => viewer.frames.length > seen + 5);
  }
  await viewer.frame("a selection", (frame) => frame.selected !== null);
  writeFileSync(png, encodePng(await viewer.screenshot(), 9));
  await viewer.close();
} finally {
  desktop.end();
}
