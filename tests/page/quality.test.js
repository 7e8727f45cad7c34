import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import { finished, launch, link, press } from "./support.js";

const { open, tab } = await launch();

async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run());
  assert.deepEqual(
    violations.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary]),
    [],
  );
}

for (const view of ["decrypt", "game", "recover", "crack", "results"]) {
  test(`the ${view} view is accessible in light and dark, and fits a phone`, async (t) => {
    const page = await open(t, { view });
    await finished(page);
    await assertAccessible(page);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 360, height: 740 });
    await assertAccessible(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    await press(page, "Share");
    await assertAccessible(page);
    const embed = await open(t, { view, embed: 1 });
    await embed.locator(".panel").first().waitFor();
    await assertAccessible(embed);
  });
}

test("the controls and the first decryption are small downloads", async (t) => {
  const page = await tab(t);
  const responses = [];
  page.on("response", (response) => response.url().startsWith("http") && responses.push(response));
  await page.goto(link({}));
  await finished(page);

  const compressed = async (files) => {
    const bodies = await Promise.all(files.map((file) => file.body()));
    return bodies.reduce((sum, body) => sum + gzipSync(body).length, 0);
  };
  const controls = await compressed(responses.filter((response) => !response.url().includes("worker")));
  const decryption = await compressed(responses);
  t.diagnostic(`${controls} bytes for the controls, ${decryption} to decrypt`);
  assert.ok(controls <= 400_000 && decryption <= 1_500_000);
});

test("the headline needs no script", async (t) => {
  const page = await open(t, {}, { javaScriptEnabled: false });
  assert.match(await page.locator("main").innerText(), /break your cipher.*needs JavaScript/s);
});
