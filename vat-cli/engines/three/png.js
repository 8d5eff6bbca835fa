// Browsers round a 16-bit PNG to 8 bits, so this reads the kind that vat writes by itself.

const [SUB, PAETH] = [1, 4];
const TEXEL_BYTES = 8;

/**
 * Calls `visit` with each line of a 16-bit RGBA image, as big-endian channels.
 * @param {ArrayBuffer} file
 * @param {number} width
 * @param {number} height
 * @param {(y: number, line: DataView) => void} visit
 */
export async function readPng(file, width, height, visit) {
  const view = new DataView(file);
  const expected = file.byteLength > 33 && view.getUint32(16) === width && view.getUint32(20) === height;
  if (!expected || view.getUint16(24) !== 0x1006 || view.getUint8(28) !== 0) {
    throw new Error(`not a 16-bit RGBA image of ${width} by ${height}`);
  }
  /** @type {Uint8Array[]} */
  const chunks = [];
  for (let at = 8; at < file.byteLength; at += view.getUint32(at) + 12) {
    const isData = view.getUint32(at + 4) === 0x49444154;
    if (isData) chunks.push(new Uint8Array(file, at + 8, view.getUint32(at)));
  }
  const source = new ReadableStream({
    start(controller) {
      chunks.forEach((chunk) => controller.enqueue(chunk));
      controller.close();
    },
  });
  const stream = source.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const length = width * TEXEL_BYTES;
  if (bytes.length !== height * (length + 1)) throw new Error("the image ends early");

  // A texel of zeros stands left of each line. Copying also aligns it, so that it can be read a word at a time.
  let [line, above] = [0, 1].map(() => new Int32Array((TEXEL_BYTES + length) / 4));
  for (let y = 0; y < height; y++) {
    const start = y * (length + 1);
    // Under a line of zeros, Paeth predicts as Sub does.
    if (bytes[start] === SUB) above.fill(0);
    else if (bytes[start] !== PAETH) throw new Error(`vat does not write PNG filter ${bytes[start]}`);
    new Uint8Array(line.buffer).set(bytes.subarray(start + 1, start + 1 + length), TEXEL_BYTES);
    unfilter(line, above);
    visit(y, new DataView(line.buffer, TEXEL_BYTES));
    [line, above] = [above, line];
  }
}

/** @param {Int32Array} line @param {Int32Array} above */
function unfilter(line, above) {
  for (let at = 2; at < line.length; at++) {
    const left = line[at - 2];
    const up = above[at];
    const corner = above[at - 2];
    const guess =
      paeth(left & 255, up & 255, corner & 255) |
      (paeth((left >> 8) & 255, (up >> 8) & 255, (corner >> 8) & 255) << 8) |
      (paeth((left >> 16) & 255, (up >> 16) & 255, (corner >> 16) & 255) << 16) |
      (paeth(left >>> 24, up >>> 24, corner >>> 24) << 24);
    // Four sums of bytes, with no carry between them.
    line[at] = ((line[at] & 0x7f7f7f7f) + (guess & 0x7f7f7f7f)) ^ ((line[at] ^ guess) & 0x80808080);
  }
}

/**
 * Chooses with masks, because a CPU cannot predict these branches.
 * @param {number} left @param {number} up @param {number} corner
 */
function paeth(left, up, corner) {
  const low = up + ((left - up) & ((left - up) >> 31));
  const high = left + up - low;
  const pivot = 3 * corner - left - up;
  const unlessHigh = low ^ ((low ^ corner) & ((pivot - high) >> 31));
  return high ^ ((high ^ unlessHigh) & ((low - pivot) >> 31));
}
