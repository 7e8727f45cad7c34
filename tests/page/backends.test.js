// Weights from the trainer give the same answers in the page as they do natively.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { file, json, output, root } from "../cli/support.js";
import { finished, launch, press, shows, text } from "./support.js";

const MESSAGE = "The same bytes load in the trainer and in the page.";
output("train ucgan --cipher vigenere:orchid --out gan");
output("train neuralcpa speck32 --rounds 5 --pairs 30000 --search-pairs 2000 --trials 100 --out player");

const browsers = { webgpu: await launch("--enable-unsafe-webgpu"), cpu: await launch() };

for (const [backend, { open }] of Object.entries(browsers)) {
  test(`asked for WebGPU, both kinds of weights agree with the trainer on ${backend}`, async (t) => {
    const fields = { backend: "webgpu", paused: 1 };
    const page = await open(t, { ...fields, model: "shipped", key: "orchid", text: MESSAGE });
    await page.setInputFiles("input[type=file]", file("gan"));
    await shows(page, "#result", MESSAGE);
    await finished(page);
    assert.equal(json("decrypt --weights gan", await text(page, "#ciphertext")).plaintext, MESSAGE);
    assert.equal(await page.getAttribute("html", "data-backend"), backend);
    assert.match(await text(page, "#backend"), backend === "cpu" ? /CPU.*no WebGPU/ : /on WebGPU/);

    await page.getByRole("link", { name: "Game" }).click();
    await page.locator("#rounds").waitFor();
    await page.setInputFiles("input[type=file]", file("player"));
    await shows(page, "#player", "5 of 22 rounds");
    await press(page, "I guess A");
    const challenge = await text(page, "#ciphertext");
    const pairs = (await page.locator(".partner").allTextContents()).map(
      (partner) => `${challenge} ${partner}`,
    );
    const { logits } = json("score --weights player", pairs.join("\n"));
    const shown = await page.locator(".score").evaluateAll((scores) => scores.map((score) => +score.value));
    assert.equal(shown.length, 2);
    assert.ok(
      shown.every((logit, side) => Math.abs(logit - logits[side]) < 1e-3),
      `${shown} and ${logits}`,
    );
    assert.equal(await page.getAttribute("html", "data-backend"), backend);
  });

  // On a software GPU, the full-size generator takes minutes. Pix2Pix has the same layers.
  const models = {
    pix2pix: "vigenere",
    ciphergan: "caesar",
    ...(backend === "cpu" && { paper: "vigenere" }),
  };
  for (const [model, cipher] of Object.entries(models)) {
    test(`ucgan-${model} reads as it does natively, beside the compact model, on ${backend}`, async (t) => {
      const fields = { backend: "webgpu", cipher, beside: "shipped", text: MESSAGE };
      const page = await open(t, { ...fields, model: model === "paper" ? model : "shipped" });
      if (model !== "paper") {
        await page.setInputFiles("input[type=file]", join(root, `static/models/ucgan-${model}.safetensors`));
      }
      await page.locator(".opaque #beside", { hasText: MESSAGE }).waitFor();
      await finished(page);
      assert.equal(
        await text(page, "#result"),
        output(`decrypt --weights ucgan-${model}`, await text(page, "#ciphertext")),
      );
      assert.equal(await page.getAttribute("html", "data-backend"), backend);
    });
  }
}
