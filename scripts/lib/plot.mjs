// Small charts as SVG.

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
  return svg(width, height, 11, [legend.join(""), ...panels.map((panel, index) => `<g transform="${place(index)}">${draw(panel, labels)}</g>`)]);
}

/**
 * Groups of horizontal bars under a legend, with a bar for each series in each group.
 * @param {string} title
 * @param {{ name: string, color: string }[]} series
 * @param {{ name: string, values: number[] }[]} groups
 */
export function bars(title, series, groups) {
  const [width, left, top, thickness] = [720, 120, 50, 13];
  const [pitch, most] = [thickness * series.length + 9, Math.max(...groups.flatMap((group) => group.values))];
  const legend = series.map(({ name, color }, index) => `<text x="${left + 190 * index}" y="38" fill="${color}">■ ${escape(name)}</text>`);
  const rows = groups.map(({ name, values }, group) => {
    const marks = values.map((value, index) => {
      const [length, y] = [Math.round(((width - left - 40) * value) / most), thickness * index];
      return `<rect y="${y}" width="${length}" height="${thickness - 1}" fill="${series[index].color}"/>` +
        `<text x="${length + 4}" y="${y + 10}" font-size="11">${value.toPrecision(2)}</text>`;
    });
    const label = `<text x="-8" y="${(thickness * series.length) / 2 + 4}" text-anchor="end">${escape(name)}</text>`;
    return `<g transform="translate(${left} ${top + pitch * group})">${label}${marks.join("")}</g>`;
  });
  const heading = `<text x="${left}" y="18" font-weight="bold">${escape(title)}</text>`;
  return svg(width, top + pitch * groups.length, 13, [heading + legend.join(""), ...rows]);
}

/** @param {number} width @param {number} height @param {number} fontSize @param {string[]} lines */
function svg(width, height, fontSize, lines) {
  const start = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="${fontSize}" fill="#333">`;
  return [start, `<rect width="100%" height="100%" fill="#fff"/>`, ...lines, "</svg>\n"].join("\n");
}
