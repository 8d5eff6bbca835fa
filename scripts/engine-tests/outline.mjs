// The pixels that an OBJ covers, worked out with no engine.

/** @typedef {{ side: number, size: number, lift: number, yaw: number, pitch: number }} View */

/**
 * The model is lowered by `lift`, turned about Y and then about X, and seen along -Z.
 * @param {string} obj @param {View} view
 * @returns {Uint8Array} 1 for each pixel whose centre is in a triangle that faces the camera.
 */
export function outline(obj, { side, size, lift, yaw, pitch }) {
  const lines = obj.split("\n").map((line) => line.split(" "));
  const numbers = (/** @type {string} */ kind) =>
    lines.filter(([first]) => first === kind).map((words) => words.slice(1).map(parseFloat));
  const points = numbers("v").map(([x, y, z]) => {
    const [across, towards] = [x * Math.cos(yaw) + z * Math.sin(yaw), z * Math.cos(yaw) - x * Math.sin(yaw)];
    const up = (y - lift) * Math.cos(pitch) - towards * Math.sin(pitch);
    return [(0.5 + across / size) * side - 0.5, (0.5 - up / size) * side - 0.5];
  });

  const covered = new Uint8Array(side * side);
  for (const face of numbers("f")) {
    const corners = face.map((index) => points[index - 1]);
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
      const values = corners.map((corner) => corner[axis]);
      return [Math.max(Math.ceil(Math.min(...values)), 0), Math.min(Math.max(...values), side - 1)];
    });
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const inside = corners.every(([ax, ay], index) => {
          const [bx, by] = corners[(index + 1) % 3];
          return (bx - ax) * (y - ay) <= (by - ay) * (x - ax);
        });
        if (inside) covered[y * side + x] = 1;
      }
    }
  }
  return covered;
}
