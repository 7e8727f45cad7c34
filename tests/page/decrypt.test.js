import assert from "node:assert/strict";
import { test } from "node:test";
import { file, output, run } from "../cli/support.js";
import { finished, launch, picture, press, shows, text } from "./support.js";

const { open } = await launch();
const MESSAGE = "Quick, fetch the jazz box before the war is over!";

test("it opens on a running example, and learns any key that the visitor types", async (t) => {
  const page = await open(t, {});
  await finished(page);
  assert.equal(await text(page, "#result"), await page.inputValue("#message"));

  await page.fill("#key", "passpastwxyz");
  await page.fill("#message", MESSAGE);
  await shows(page, "#outcome", "38 of 38 letters are right");
  assert.equal(await text(page, "#ciphertext"), output("encrypt vigenere --key passpastwxyz", MESSAGE));
  assert.equal(await text(page, "#result"), MESSAGE);
  assert.equal((await page.locator("#learned-key button").allTextContents()).join(""), "passpastwxyz");
  assert.equal(await text(page, "#accuracy"), "100.0%");
  assert.match(await text(page, "#beliefs"), /Vigenère100%/);
  assert.doesNotMatch(page.url(), /pass|Quick/);
});

test("a key can come from a passphrase or the dice", async (t) => {
  const page = await open(t, { cipher: "substitution", text: MESSAGE });
  await page.getByLabel("Or a passphrase").fill("Zebras!");
  await page.waitForFunction(() => document.querySelector("#key").value === "zebrascdfghijklmnopqtuvwxy");
  await press(page, "Random key");
  await page.waitForFunction(() => !document.querySelector("#key").value.startsWith("zebras"));
  await finished(page);
  assert.equal(await text(page, "#result"), MESSAGE);
});

test("the model translates from one cipher to another", async (t) => {
  const page = await open(t, { key: "owl", text: MESSAGE, from: "caesar", to: "vigenere" });
  await finished(page);
  assert.equal(await text(page, "#ciphertext"), output("encrypt caesar --key 3", MESSAGE));
  assert.equal(await text(page, "#result"), output("encrypt vigenere --key owl", MESSAGE));
});

test("what the cipher leaves alone is marked, and markup stays text", async (t) => {
  const message = "<b>Send the letter to</b> Ж 42";
  const page = await open(t, { model: "shipped", text: message });
  await finished(page);
  assert.equal(await text(page, "#result"), message);
  assert.deepEqual(await page.locator("#result mark").allTextContents(), ["Ж", "4", "2"]);
});

test("a run can be stepped, scrubbed, slowed and replayed", async (t) => {
  const page = await open(t, { paused: 1 });
  const confidence = () =>
    page
      .locator("#result .letter")
      .first()
      .evaluate((e) => +e.style.getPropertyValue("--sure"));
  const atFirst = await confidence();
  assert.ok(atFirst < 0.3, `${atFirst}`);
  await press(page, "One step");
  await shows(page, "#position", "Step 1 of");
  await page.locator(".losses path.model[d^=M]").waitFor({ state: "attached" });
  const atFirstStep = await picture(page);

  await press(page, "Play");
  await finished(page);
  assert.ok((await confidence()) > 0.9);
  await page.getByLabel("Timeline").fill("1");
  await page.waitForFunction((html) => document.querySelector(".board").innerHTML === html, atFirstStep);

  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await press(page, "Slow");
  await press(page, "Replay");
  await shows(page, "#position", "Step 0 of");
  await page.clock.runFor(200);
  assert.match(await text(page, "#position"), /Step 0 of/);
  await page.clock.resume();
  await shows(page, "#position", "Step 2 of");
  await press(page, "Pause");
  await page.getByRole("button", { name: "Play", exact: true }).waitFor();
});

test("a burst of edits leaves the last one's result", async (t) => {
  const page = await open(t, { text: MESSAGE });
  await page.locator("#key").pressSequentially("grassyh", { delay: 30 });
  const key = await page.inputValue("#key");
  await finished(page);
  assert.equal((await page.locator("#learned-key button").allTextContents()).join(""), key);
  assert.equal(await text(page, "#result"), MESSAGE);
});

test("bad input gets the terminal's words", async (t) => {
  const cases = [
    [{ key: "k3y" }, run("encrypt vigenere --key k3y", "text")],
    [{ cipher: "enigma" }, run("encrypt enigma --key a", "text")],
    [{ text: " " }, run("encrypt caesar --key 3", " ")],
    [{ model: "shipped" }, run(["inspect", file("damaged", "not weights")]), file("damaged")],
  ];
  for (const [fields, { stderr }, weights] of cases) {
    const page = await open(t, fields);
    if (weights) await page.setInputFiles("input[type=file]", weights);
    const words = await text(page, "#error");
    assert.ok(stderr.endsWith(`${words}\n`), `${words} is not in ${stderr}`);
    assert.equal(await page.getAttribute("html", "data-state"), "error");
  }
  assert.match(await text(await open(t, { seed: "many" }), "#error"), /seed=many/);
});
