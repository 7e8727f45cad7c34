// The page under a restless visitor, and under links and files that nobody meant to make.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { file, output, root, run } from "../cli/support.js";
import { finished, launch, shows, text } from "./support.js";

const { open } = await launch();
const MESSAGE = "The last change is the one that counts.";

/** Seeded, so that a failure repeats. */
function picker(state) {
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
}

const visit = (page, fragments) =>
  page.evaluate(async (fragments) => {
    for (const fragment of fragments) {
      location.hash = fragment;
      await new Promise((resolve) => setTimeout(resolve, 15));
    }
  }, fragments);

async function assertRecovers(page) {
  await visit(page, [`view=decrypt&cipher=vigenere&key=final&text=${MESSAGE}`]);
  await shows(page, "#ciphertext", output("encrypt vigenere --key final", MESSAGE));
  await finished(page);
  assert.equal(await text(page, "#result"), MESSAGE);
  assert.equal((await page.locator("#learned-key button").allTextContents()).join(""), "final");
}

test("a thousand quick changes leave the last one's result, and memory flat", async (t) => {
  const pick = picker(1);
  const word = (letters, length) => Array.from({ length }, () => pick([...letters])).join("");
  const change = () =>
    pick([
      () => `view=decrypt&cipher=vigenere&key=${word("abcdefg", 5)}`,
      () => `view=decrypt&cipher=caesar&key=${word("123456789", 1)}`,
      () => `view=game&cipher=${pick(["speck32", "simon32"])}&key=${word("0123abcd", 16)}`,
      () => `view=recover&cipher=speck32&key=${word("0123abcd", 16)}`,
      () => `view=crack&text=${word("abcdefghijk ", 40)}`,
      () => "view=results",
    ])();

  const page = await open(t, { paused: 1 });
  // A wasm memory never shrinks, so its size is its peak.
  await page.addInitScript(() => {
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...args) => {
      const made = await instantiate(...args);
      globalThis.pageMemory = (made.instance ?? made).exports.memory;
      return made;
    };
  });
  await page.reload();
  const session = await page.context().newCDPSession(page);
  const churn = async (count) => {
    await visit(page, Array.from({ length: count }, change));
    await assertRecovers(page);
    await session.send("HeapProfiler.collectGarbage");
    const { usedSize } = await session.send("Runtime.getHeapUsage");
    const { nodes } = await session.send("Memory.getDOMCounters");
    const wasm = await page.evaluate(() => globalThis.pageMemory.buffer.byteLength);
    return { bytes: usedSize + wasm, nodes, workers: page.workers().length };
  };
  const [early, late] = [await churn(200), await churn(800)];
  t.diagnostic(JSON.stringify({ early, late }));
  assert.ok(late.bytes < early.bytes + 3e6 && late.nodes < 2 * early.nodes && late.workers <= 2);
});

test("no mangled link crashes the page", async (t) => {
  const pick = picker(2);
  const fields =
    "view cipher rounds key text model beside from to told seed backend theme embed paused hide".split(" ");
  const values = [
    "",
    "0",
    "1",
    "-1",
    "255",
    "99999999999999999999",
    "%",
    "%ff",
    "%00",
    "è",
    "🙂",
    "<b>",
    "plain",
    "custom",
    "caesar",
    "aes",
    "speck32",
    "chacha20",
    "shipped",
    "key,key",
    "0x",
  ];
  const mangled = () =>
    `view=${pick(["decrypt", "game", "recover", "crack", "results"])}${`&${pick(fields)}=${pick(values)}`}&${pick(fields)}=${pick(values)}`;
  const page = await open(t, {});
  const panics = [];
  page.on("console", (message) => /panicked/.test(message.text()) && panics.push(message.text()));
  await visit(page, Array.from({ length: 400 }, mangled));
  await assertRecovers(page);
  assert.deepEqual(panics, []);

  await visit(page, [`text=${"a".repeat(100_001)}`]);
  await shows(page, "#error", "over 100000 characters");
  await visit(page, [`text=${"a".repeat(1_000_001)}`]);
  await shows(page, "#error", "This link is over");
});

test("damaged weights are refused in the terminal's words", async (t) => {
  const whole = readFileSync(join(root, "shared/tests/data/format-1/ucgan.safetensors"), "latin1");
  const damaged = {
    "cut short": whole.slice(0, -9),
    "not made by Cipherlens": whole.replace("cipherlens", "some_other"),
    "format version 9": whole.replace('version\\":1', 'version\\":9'),
    "not all finite": `${whole.slice(0, -2)}\xff\x7f`,
    "has shape": whole.replace("[27,27,26]", "[27,26,27]"),
  };
  const page = await open(t, { model: "shipped" });
  for (const [cause, contents] of Object.entries(damaged)) {
    const path = file(cause, Buffer.from(contents, "latin1"));
    await page.setInputFiles("input[type=file]", path);
    await shows(page, "#error", cause);
    const { status, stderr } = run(["decrypt", "--weights", path], "text");
    assert.deepEqual([status, stderr.endsWith(`${await text(page, "#error")}\n`)], [2, true], stderr);
  }
});
