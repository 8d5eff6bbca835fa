// Small log-log plots as SVG.

/**
 * @typedef {{ x: number, y: number, label?: string }} Point
 * @typedef {{ name: string, color: string, joined: boolean, points: Point[] }} Series
 * @typedef {{ title: string, series: Series[] }} Panel
 */

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM, ACROSS] = [290, 220, 48, 26, 40, 3];

/** @param {string} text */
const escape = (text) => text.replace(/[&<>]/g, (character) => `&#${character.codePointAt(0)};`);

/**
 * Maps values to pixels, and picks round values to mark.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
function axis(values, from, to) {
  const [low, high] = [Math.log10(Math.min(...values)) - 0.1, Math.log10(Math.max(...values)) + 0.1];
  const steps = high - low > 1.8 ? [1] : [1, 2, 5];
  const round = Array.from({ length: 12 }, (_, power) => steps.map((step) => Number(`${step}e${power - 6}`))).flat();
  return {
    at: (/** @type {number} */ value) => (from + ((Math.log10(value) - low) / (high - low)) * (to - from)).toFixed(1),
    ticks: round.filter((value) => Math.log10(value) >= low && Math.log10(value) <= high),
  };
}

/**
 * @param {Panel} panel
 * @param {[string, string]} labels
 */
function draw({ title, series }, [xLabel, yLabel]) {
  const points = series.flatMap((line) => line.points);
  const [right, floor] = [WIDTH - 12, HEIGHT - BOTTOM];
  const [x, y] = [axis(points.map((point) => point.x), LEFT, right), axis(points.map((point) => point.y), floor, TOP)];
  const marks = series.flatMap(({ color, joined, points }) => [
    joined ? `<polyline points="${points.map((point) => `${x.at(point.x)},${y.at(point.y)}`).join(" ")}" stroke="${color}" fill="none"/>` : "",
    ...points.map((point) => `<circle cx="${x.at(point.x)}" cy="${y.at(point.y)}" r="${joined ? 3 : 5}" fill="${color}"/>`),
    ...points.map((point) => (point.label ? `<text x="${x.at(point.x)}" y="${y.at(point.y)}" dx="4" dy="-4" fill="${color}">${escape(point.label)}</text>` : "")),
  ]);
  return [
    `<text x="${LEFT}" y="16" font-weight="bold" font-size="13">${escape(title)}</text>`,
    ...x.ticks.map((tick) => `<path d="M${x.at(tick)} ${TOP}V${floor}" stroke="#ddd"/><text x="${x.at(tick)}" y="${floor + 13}" text-anchor="middle">${tick}</text>`),
    ...y.ticks.map((tick) => `<path d="M${LEFT} ${y.at(tick)}H${right}" stroke="#ddd"/><text x="${LEFT - 4}" y="${y.at(tick)}" dy="4" text-anchor="end">${tick}</text>`),
    `<text x="${(LEFT + right) / 2}" y="${floor + 28}" text-anchor="middle">${escape(xLabel)}</text>`,
    `<text transform="translate(12 ${(TOP + floor) / 2}) rotate(-90)" text-anchor="middle">${escape(yLabel)}</text>`,
    ...marks,
  ].join("");
}

/**
 * A grid of panels, which all have the same series, under one legend.
 * @param {Panel[]} panels
 * @param {[string, string]} labels Of the x and y axes.
 */
export function plot(panels, labels) {
  const [width, height] = [WIDTH * ACROSS, 26 + HEIGHT * Math.ceil(panels.length / ACROSS)];
  const legend = panels[0].series.map(({ name, color }, index) => `<text x="${LEFT + 130 * index}" y="16" font-size="13" fill="${color}">● ${escape(name)}</text>`);
  const place = (/** @type {number} */ index) => `translate(${WIDTH * (index % ACROSS)} ${26 + HEIGHT * Math.floor(index / ACROSS)})`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="11" fill="#333">`,
    `<rect width="100%" height="100%" fill="#fff"/>${legend.join("")}`,
    ...panels.map((panel, index) => `<g transform="${place(index)}">${draw(panel, labels)}</g>`),
    "</svg>\n",
  ].join("\n");
}
