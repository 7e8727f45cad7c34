// Times the built page's workers beside onnxruntime-web, on the models that browser.py wrote.
// It prints a list of [work, unit, ours, theirs].
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import sirv from "sirv";

const [dist, runtime] = ["../dist/", "../node_modules/onnxruntime-web/dist/"].map((path) => new URL(path, import.meta.url).pathname);

/** Runs in the page. @param {string[]} given */
async function measure([backend, text]) {
  /** The median, in milliseconds. @param {(turn: number) => Promise<unknown>} work */
  const time = async (work) => {
    const times = [];
    for (let turn = 0; turn < 30; turn++) {
      const start = performance.now();
      await work(turn);
      times.push(performance.now() - start);
    }
    return times.sort((a, b) => a - b)[times.length / 2];
  };
  const { cipherlens } = /** @type {any} */ (globalThis);
  const worker = await cipherlens.startWorker(backend === "wasm" ? "cpu_worker" : "gpu_worker");
  /** @type {(request: unknown) => Promise<any>} */
  const ask = (request) =>
    new Promise((resolve, reject) => {
      worker.onmessage = (/** @type {MessageEvent} */ { data }) => ((data.Failed ?? data.Crashed) ? reject(Error(JSON.stringify(data))) : resolve(data));
      worker.postMessage(request);
    });
  const ort = await import(backend === "wasm" ? "/ort.wasm.min.mjs" : `/ort.${backend}.min.mjs`);
  ort.env.wasm.numThreads = 1;
  /** @param {string} name */
  const session = (name) => ort.InferenceSession.create(`/${name}.onnx`, { executionProviders: [backend] });

  const alphabet = [...Array(26).keys()];
  const keys = { cipher: "caesar", key: [alphabet.map((letter) => (letter + 3) % 26)] };
  await ask({ StartDecrypt: { keys, seed: 1, weights: await cipherlens.bytes("ucgan-paper.safetensors") } });
  const row = (/** @type {number} */ turn) => text.slice(50 * turn, 50 * turn + 100);
  const ours = (/** @type {number} */ turn) => ask({ ShowDecrypt: { step: 0, input: row(turn), source: "plain", told: false, target: "caesar" } });
  const generator = await session("message");
  /** @param {number} turn */
  const theirs = async (turn) => {
    const input = new ort.Tensor("int32", Int32Array.from(row(turn), (letter) => letter.charCodeAt(0) - 97));
    return [...Object.values(await generator.run({ input }))[0].data];
  };
  const [reply, chances] = [await ours(1), await theirs(1)];
  for (const [position, letter] of [...reply.Decrypt.output].entries()) {
    const chance = chances[26 * position + letter.charCodeAt(0) - 97];
    if (!(Math.abs(chance - reply.Decrypt.confidences[position]) < 0.01)) throw Error("The two disagree");
  }
  const message = [await time(ours), await time(theirs)];

  // A trial is two pairs. Our time includes encrypting them, refereeing and finding their features.
  const player = { Trained: await cipherlens.bytes("speck32-r6-any.safetensors") };
  await ask({ StartGame: { player, seed: 1, trials_per_step: 5000 } });
  await ask("PrepareGame");
  const distinguisher = await session("pairs");
  const features = Float32Array.from({ length: 16 * 10_000 * 19 }, () => Math.sign(Math.random() - 0.5));
  const input = new ort.Tensor("float32", features, [16, 10_000, 19]);
  const pairs = [await time((turn) => ask({ ShowGame: { step: turn + 2 } })), await time(() => distinguisher.run({ input }))];
  return [
    [`One message, ${backend}`, "ms", ...message],
    [`10,000 pairs, ${backend}`, "ms", ...pairs],
  ];
}

/** Gzipped kilobytes. @type {(folder: string, pattern: RegExp) => number} */
const download = (folder, pattern) =>
  readdirSync(folder)
    .filter((name) => pattern.test(name))
    .reduce((sum, name) => sum + gzipSync(readFileSync(folder + name)).length / 1000, 0);

const [site, scripts, models] = [dist, runtime, process.argv[2]].map((folder) => sirv(folder, { dev: true }));
const server = createServer((request, response) => site(request, response, () => scripts(request, response, () => models(request, response))));
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-webgpu", "--enable-features=Vulkan"] });
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${port}/#paused=1`);
const hasGpu = (await page.evaluate("cipherlens.gpuKind()")) === "hardware";
const passage = readFileSync(new URL("../shared/data/passage.txt", import.meta.url), "utf8");
const letters = passage.toLowerCase().replace(/[^a-z]/g, "");
const results = [
  ...(await page.evaluate(measure, ["wasm", letters])),
  ...(hasGpu ? await page.evaluate(measure, ["webgpu", letters]) : []),
  ["Download, wasm", "KB", download(`${dist}assets/`, /^cpu_worker/), download(runtime, /^(ort.wasm.min.mjs|ort-wasm-simd-threaded.(mjs|wasm))$/)],
  ["Download, WebGPU", "KB", download(`${dist}assets/`, /^gpu_worker/), download(runtime, /^(ort.webgpu.min.mjs|ort-wasm-simd-threaded.asyncify.(mjs|wasm))$/)],
];
console.log(JSON.stringify(results));
await browser.close();
