// `vat bake` makes decoder.js from ../decoder.glsl.
declare const source: string;
export default source;
