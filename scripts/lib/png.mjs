// Writes PNGs of 8-bit RGB.
import { crc32, deflateSync } from "node:zlib";

/** @param {number} value */
const bigEndian = (value) => Buffer.from([24, 16, 8, 0].map((shift) => (value >>> shift) & 0xff));

/** @param {string} type @param {Buffer} data */
function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([bigEndian(data.length), body, bigEndian(crc32(body))]);
}

/**
 * @param {{ width: number, height: number, pixel: (x: number, y: number) => number[] }} picture
 * @param {number} level zlib's, from 0 for no compression to 9
 */
export function encodePng({ width, height, pixel }, level) {
  const [bitDepth, rgb, noFilter, fromLeft] = [8, 2, 0, 1];
  const columns = [...Array(width).keys()];
  const lines = Array.from({ length: height }, (_, y) => {
    const bytes = columns.flatMap((x) => pixel(x, y));
    return Buffer.from(level ? [fromLeft, ...bytes.map((byte, at) => byte - (bytes[at - 3] ?? 0))] : [noFilter, ...bytes]);
  });
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.from([...bigEndian(width), ...bigEndian(height), bitDepth, rgb, 0, 0, 0])),
    chunk("IDAT", deflateSync(Buffer.concat(lines), { level })),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}
