import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { file, json, output, root } from "../cli/support.js";
import { finished, launch, shows, text } from "./support.js";

const { open, playSavedCopy } = await launch();
const passage = readFileSync(join(root, "shared/data/passage.txt"), "utf8");
const MESSAGE = `<b>${passage.slice(0, 640)}`;
const substituted = (message) => output("encrypt substitution --key mbqpxtwzoscjfnykdvehlgauri", message);
const crack = (t, fields, options) => open(t, { view: "crack", ...fields }, options);

test("a link's ciphertext is read, by way of readings that can be gone back to", async (t) => {
  const ciphertext = substituted(MESSAGE);
  const page = await crack(t, { text: ciphertext, backend: "webgpu" });
  await finished(page);
  assert.equal(await text(page, "#ciphertext"), ciphertext);
  assert.equal(await text(page, "#result"), MESSAGE);
  assert.equal(await text(page, "#method"), "Substitution");
  assert.equal(await text(page, "#recovered-key"), json("crack --seed 1", ciphertext).key);
  assert.equal(await page.getAttribute("html", "data-backend"), "cpu");

  await page.getByLabel("Timeline").fill("1");
  await shows(page, "#outcome", "Searching");
  assert.ok(![ciphertext, MESSAGE].includes(await text(page, "#result")));
});

test("pasted texts get word breaks or a description, and stay out of the address", async (t) => {
  const page = await crack(t, {});
  await shows(page, "#result", "Walk north from the old mill");
  await page.fill("#ciphertext", "WKHVH FUHWL VVDIH");
  await shows(page, "#spaced", "THE SECRET IS SAFE");
  assert.equal(await text(page, "#result"), "THESE CRETI SSAFE");
  assert.doesNotMatch(page.url(), /WKH/);
  await page.fill("#ciphertext", "SGVsbG8sIHdvcmxkIQ==");
  await shows(page, "#outcome", "looks like Base64");
  await page.fill("#ciphertext", "");
  await shows(page, "#error", "no text");
});

test("doubts are marked and listed, until a known word and pins settle them", async (t) => {
  const page = await crack(t, { text: substituted("Bring the jam to my van") });
  await shows(page, "#outcome", "Not sure");
  assert.ok((await page.locator("#result .unsettled").count()) > 0);
  assert.equal(await page.locator("#rivals li").count(), 4);

  await page.getByLabel("Known word").fill("jam");
  await page.keyboard.press("Enter");
  await shows(page, "#result", "jam");
  await finished(page);
  await page.click("#result [data-place='15']");
  await page.getByLabel("Every G stands for").fill("v");
  await shows(page, "#result .pinned", "v");
  assert.equal(await page.getByLabel("Pinned letters").inputValue(), "g=v");

  await page.getByLabel("Pinned letters").fill("g=v b=b r=y");
  await page.keyboard.press("Enter");
  await shows(page, "#result", "Bring the jam to my van");
  assert.doesNotMatch(page.url(), /jam|pins/);
  await page.getByLabel("Pinned letters").fill("nonsense");
  await page.keyboard.press("Enter");
  await shows(page, "#error", "not a pin");
});

test("as a slide it waits for the clicker, and reveals the key last", async (t) => {
  const ciphertext = output("encrypt vigenere --key walnut", MESSAGE);
  const page = await crack(t, { text: ciphertext, word: "ferry", embed: 1, hide: "key,message" });
  await page.locator("#result [data-place]").first().waitFor();
  assert.equal(await text(page, "#result"), ciphertext);
  await page.keyboard.press("PageDown");
  await finished(page);
  assert.equal(await text(page, "#result"), MESSAGE);
  assert.equal(await page.locator("#recovered-key, .field input").count(), 0);
  await page.keyboard.press("PageDown");
  await page.keyboard.press("PageDown");
  assert.equal(await text(page, "#recovered-key"), "walnut");
});

test("saved as one file, it takes its English along", async (t) => {
  const page = await crack(t, { text: "Wkh vhfuhw lv vdih" });
  await finished(page);
  const saved = await playSavedCopy(t, page);
  assert.equal(await text(saved, "#result"), "The secret is safe");
});

test("a model of another language can be opened", async (t) => {
  const backwards = [...passage].reverse().join("");
  output("train crack --out backwards.weights", backwards.repeat(6));
  const page = await crack(t, { text: substituted(backwards.slice(0, 300)) });
  await shows(page, "#outcome", "No reading is convincing");
  await page.setInputFiles("input[type=file]", file("backwards.weights"));
  await shows(page, "#outcome", "Solved");
  assert.equal(await text(page, "#result"), backwards.slice(0, 300));
});
