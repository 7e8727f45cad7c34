import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "puppeteer-core";
import { link, locate, PATIENCE } from "./support.js";

test("Firefox trains and plays on the CPU", async (t) => {
  const executablePath = locate(process.env.FIREFOX ?? "firefox-esr");
  const browser = await launch({ browser: "firefox", executablePath });
  t.after(() => browser.close());
  const result = async (fields) => {
    const page = await browser.newPage();
    await page.goto(link(fields));
    await page.waitForSelector("html[data-state=done][data-backend=cpu]", { timeout: PATIENCE });
    return page.$eval("#result", (element) => element.textContent);
  };
  const text = "Foxes read this message as well as anyone.";
  assert.equal(await result({ key: "vixen", text }), text);
  assert.ok(Number.parseFloat(await result({ view: "game", cipher: "speck32", rounds: 6 })) > 90);
});
