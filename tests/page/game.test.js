import assert from "node:assert/strict";
import { test } from "node:test";
import { json, output } from "../cli/support.js";
import { finished, launch, press, shows, text } from "./support.js";

const { open } = await launch();
const won = async (page) => Number.parseFloat(await text(page, "#result")) / 100;

test("a trial is told truly, and the visitor can guess first", async (t) => {
  const page = await open(t, { view: "game", cipher: "speck32", rounds: 6 });
  assert.equal(await text(page, "#coin"), "?");
  await press(page, "I guess B");
  await shows(page, "#tally", "of 1");
  const coin = await text(page, "#coin");
  assert.match(await text(page, "#tally"), coin === "B" ? /^You 1/ : /^You 0/);

  const message = await page.locator(".message").nth("AB".indexOf(coin)).textContent();
  const { key } = json("inspect speck32-r6");
  assert.equal(
    output(`encrypt speck32 --rounds 6 --key ${key} --hex`, message).trim(),
    await text(page, "#ciphertext"),
  );
});

test("the advantage dies out as rounds are added", async (t) => {
  const page = await open(t, { view: "game", cipher: "simon32", rounds: 9 });
  await finished(page);
  const { score } = json("inspect simon32-r9");
  assert.ok(Math.abs((await won(page)) - score.won / score.trials) < 0.01);
  assert.match(await text(page, "#interval"), /better than a coin/);
  assert.ok((await page.locator(".scores path.area, .spread g path[d^=M]").count()) > 10);

  await page.locator("#rounds").fill("32");
  await shows(page, "#player", "No winning model is known");
  await press(page, "Stop");
  await press(page, "Continue");
  await finished(page);
  assert.ok(Math.abs((await won(page)) - 0.5) < 0.015);
});

test("the visitor's own key is played by weights that never met it", async (t) => {
  const page = await open(t, { view: "game", cipher: "speck32", rounds: 5, key: "0123456789abcdef" });
  await finished(page);
  assert.match(await text(page, "#player"), /0123456789abcdef.*never met/);
  assert.ok((await won(page)) > 0.9);
});

test("every cipher has a player", async (t) => {
  const page = await open(t, { view: "game", paused: 1 });
  await shows(page, "#player", "rounds");
  const ciphers = await page.getByLabel("Cipher", { exact: true }).locator("option").allTextContents();
  assert.ok(ciphers.length >= 14);
  for (const label of ciphers) {
    await page.getByLabel("Cipher", { exact: true }).selectOption({ label });
    await shows(page, "#player", new RegExp(`^${label},.*this very key`));
  }
});

test("the results view measures a row again", async (t) => {
  const page = await open(t, { view: "results" });
  await finished(page);
  assert.ok((await page.locator("#neuralcpa tbody tr").count()) >= 32);
  await page.locator("#speck32-r7 button").click();
  await page.locator("#speck32-r7 .yours", { hasText: "±" }).last().waitFor();
  await finished(page);
  const figure = async (cells) =>
    Number.parseFloat(await page.locator(`#speck32-r7 ${cells}`).nth(1).textContent());
  assert.ok(Math.abs((await figure(".yours")) - (await figure(".ours"))) < 0.006);

  await page.locator("#measure-ucgan button").click();
  await page.locator("#ucgan .yours", { hasText: "100.00%" }).nth(5).waitFor();
});
