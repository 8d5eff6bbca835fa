// The lightning bolt on the chest, as a PNG.

import { encodePng } from "../lib/png.mjs";
import { mix } from "./math.mjs";

const SIZE = 64;
const SUBPIXEL_OFFSETS = [0.125, 0.375, 0.625, 0.875];
const BACKGROUND = [22, 32, 54];
const FOREGROUND = [255, 200, 60];
/** Corners in pixels, from the top left. */
const BOLT = [[39, 7], [17, 36], [29, 36], [25, 57], [47, 27], [35, 27]];

/** The even-odd rule.
 * @param {number} x @param {number} y */
function insideBolt(x, y) {
  const crossings = BOLT.filter(([x0, y0], corner) => {
    const [x1, y1] = BOLT[(corner + 1) % BOLT.length];
    return y0 > y !== y1 > y && x < mix(x0, x1, (y - y0) / (y1 - y0));
  });
  return crossings.length % 2 === 1;
}

/** @param {number} x @param {number} y */
function pixel(x, y) {
  const hits = SUBPIXEL_OFFSETS.flatMap((dx) => SUBPIXEL_OFFSETS.filter((dy) => insideBolt(x + dx, y + dy)));
  const coverage = hits.length / SUBPIXEL_OFFSETS.length ** 2;
  return BACKGROUND.map((value, channel) => Math.round(mix(value, FOREGROUND[channel], coverage)));
}

// Left uncompressed, because compressed bytes differ between builds of zlib.
export const badgePng = () => encodePng({ width: SIZE, height: SIZE, pixel }, 0);
