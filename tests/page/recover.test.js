import assert from "node:assert/strict";
import { test } from "node:test";
import { output } from "../cli/support.js";
import { finished, launch, press, shows, text } from "./support.js";

const { open } = await launch();
const LINK = { view: "recover", key: "0123456789abcdef", text: "Grüße from <round> 8" };

test("the visitor's key is found and their message read, and the run can be scrubbed", async (t) => {
  const page = await open(t, { ...LINK, cipher: "speck32", rounds: 8 });
  await finished(page);
  assert.equal(
    `${await text(page, "#ciphertext")}\n`,
    output(`encrypt speck32 --rounds 8 --key ${LINK.key}`, LINK.text),
  );
  assert.equal(await text(page, "#recovered-key"), LINK.key);
  assert.equal(await text(page, "#result"), LINK.text);
  assert.match(await text(page, "#round-keys"), /^(Round \d[01]{16}){4}$/);

  await page.getByLabel("Timeline").fill("5");
  await shows(page, "#outcome", "key of round 8");
  assert.equal(await text(page, "#recovered-key"), "?");
  assert.notEqual(await text(page, "#result"), LINK.text);
});

test("as a slide it waits, with its secrets hidden, for the clicker", async (t) => {
  const page = await open(t, { ...LINK, cipher: "simon32", rounds: 9, embed: 1, hide: "key,message" });
  await shows(page, "#outcome", "Asking for pairs");
  assert.equal(await text(page, "#queries"), "0");
  assert.equal(await page.locator("#key, #message").count(), 0);
  await page.keyboard.press("PageDown");
  await finished(page);
  assert.equal(await text(page, "#result"), LINK.text);
  await press(page, "Reveal the message");
});

test("at too many rounds it says why it cannot work", async (t) => {
  const page = await open(t, { ...LINK, rounds: 22 });
  assert.match(await text(page, "#error"), /nothing to steer by. Choose 11 or fewer/);
});
