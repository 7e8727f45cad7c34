// Serves the built site under a sub-path, with no special headers, and opens it in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import sirv from "sirv";
import { file, root } from "../cli/support.js";

/** A software GPU can be very slow. */
export const PATIENCE = Number(process.env.PATIENCE_MS ?? 240_000);

export const locate = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

/** Gives the address at which `folder` is served. */
export async function serve(folder) {
  const files = sirv(resolve(root, folder), { dev: true });
  const server = createServer((request, response) => {
    request.url = request.url.replace(/^\/some\/path/, "");
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/some/path/`;
}

export const site = await serve("dist");

export async function launch(...args) {
  const browser = await chromium.launch({ executablePath: locate(process.env.CHROMIUM ?? "chromium"), args });
  after(() => browser.close());

  /** A tab that lasts as long as the test `t`, which fails if a script throws. */
  const tab = async (t, options) => {
    const page = await browser.newPage(options);
    const errors = [];
    page.setDefaultTimeout(PATIENCE);
    page.on("pageerror", (error) => errors.push(error));
    t.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    return page;
  };
  const open = async (t, fields, options) => {
    const page = await tab(t, options);
    await page.goto(link(fields));
    return page;
  };
  /** Saves the demo in `page` as one file, and plays that to its end from disk, with no network. */
  const playSavedCopy = async (t, page) => {
    await press(page, "Share");
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save this demo")]);
    await download.saveAs(file("demo.html"));

    const saved = await tab(t, { offline: true });
    await saved.goto(pathToFileURL(file("demo.html")).href);
    await press(saved, "Play");
    await finished(saved);
    return saved;
  };
  return { tab, open, playSavedCopy };
}

export const link = (fields) => `${site}#${new URLSearchParams(fields)}`;

export const text = (page, selector) => page.locator(selector).textContent();

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).waitFor();

export async function finished(page) {
  await page.locator("html[data-state=done], html[data-state=error]").waitFor({ state: "attached" });
  assert.deepEqual(await page.locator("#error").allTextContents(), []);
}

/** All that the `decrypt` view shows of its model, to the last digit. */
export const picture = (page) => page.locator(".board").innerHTML();
