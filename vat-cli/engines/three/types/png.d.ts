/**
 * Calls `visit` with each line of a 16-bit RGBA image, as big-endian channels.
 * @param {ArrayBuffer} file
 * @param {number} width
 * @param {number} height
 * @param {(y: number, line: DataView) => void} visit
 */
export function readPng(file: ArrayBuffer, width: number, height: number, visit: (y: number, line: DataView) => void): Promise<void>;
