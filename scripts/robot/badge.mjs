// The lightning bolt on the chest, as a PNG.

import { crc32, deflateSync } from "node:zlib";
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

/** @param {number} value */
const bigEndian = (value) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 0xff);

/** @param {string} type @param {Iterable<number>} data */
function chunk(type, data) {
  const body = Buffer.from([...Buffer.from(type), ...data]);
  return [...bigEndian(body.length - type.length), ...body, ...bigEndian(crc32(body))];
}

export function badgePng() {
  const signature = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
  const [bitDepth, rgb, noFilter] = [8, 2, 0];
  const steps = [...Array(SIZE).keys()];
  const scanlines = steps.flatMap((y) => [noFilter, ...steps.flatMap((x) => pixel(x, y))]);
  return Buffer.from([
    ...signature,
    ...chunk("IHDR", [...bigEndian(SIZE), ...bigEndian(SIZE), bitDepth, rgb, 0, 0, 0]),
    // Left uncompressed, because compressed bytes differ between builds of zlib.
    ...chunk("IDAT", deflateSync(Buffer.from(scanlines), { level: 0 })),
    ...chunk("IEND", []),
  ]);
}
