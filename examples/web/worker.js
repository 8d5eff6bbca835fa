import init, { start } from "./vat_example_web.js";

self.onmessage = async ({ data: { canvas, api, time } }) => {
  try {
    const [, model] = await Promise.all([init(), fetch("robot.glb").then((response) => response.arrayBuffer())]);
    const webgpu = api ? api === "webgpu" : Boolean(await navigator.gpu?.requestAdapter());
    const demo = await start(canvas, new Uint8Array(model), webgpu);
    const frame = (milliseconds) => {
      demo.draw(time === null ? milliseconds / 1000 : Number(time));
      if (time === null) requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
    requestAnimationFrame(() => postMessage(`Drawn with ${webgpu ? "WebGPU" : "WebGL2"}`));
  } catch (error) {
    postMessage(`Failed: ${error}`);
  }
};
