// Films the built page in real time, for the README. It needs ImageMagick.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const LAST_FRAME_CENTISECONDS = 300;

const folder = mkdtempSync(join(tmpdir(), "frames-"));
const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1024, height: 576 } });
const fields = { embed: "1", paused: "0", theme: "light", seed: "1", cipher: "vigenere", key: "lemon" };
await page.goto(`${pathToFileURL("dist/index.html")}#${new URLSearchParams(fields)}`);
await page.locator(".board").waitFor();

/** @type {string[][]} */
const frames = [];
for (let isDone = false; !isDone; ) {
  isDone = (await page.getAttribute("html", "data-state")) === "done";
  const [path, start] = [join(folder, `${frames.length}.png`), performance.now()];
  await page.screenshot({ path });
  await page.waitForTimeout(50);
  frames.push(["-delay", `${isDone ? LAST_FRAME_CENTISECONDS : Math.round((performance.now() - start) / 10)}`, path]);
}
await browser.close();
execFileSync("convert", [...frames.flat(), "+dither", "-colors", "64", "-layers", "optimize", "docs/pictures/demo.gif"]);
rmSync(folder, { recursive: true });
