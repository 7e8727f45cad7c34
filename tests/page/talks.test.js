import assert from "node:assert/strict";
import { test } from "node:test";
import { file } from "../cli/support.js";
import { finished, launch, link, picture, press, serve, shows, text } from "./support.js";

const { open, tab, playSavedCopy } = await launch();
const SECRETS = { key: "walnut", text: "The password is in the second drawer." };
const SLIDE = { viewport: { width: 1280, height: 720 } };

// Another port is another origin.
const decks = await serve(file("."));
const reveal = await serve("node_modules/reveal.js/dist");

/** A reveal.js deck with the slide between two others. */
async function deck(t, slide) {
  const page = await tab(t, SLIDE);
  const body = `<link rel="stylesheet" href="${reveal}reveal.css"><script src="${reveal}reveal.js"></script>
    <div class="reveal"><div class="slides">
      <section>Before</section><section>${slide}</section><section>After</section>
    </div></div>
    <script>Reveal.initialize()</script>`;
  file("deck.html", `<!doctype html>${body}`);
  await page.goto(`${decks}deck.html`);
  const isAt = (index) => page.waitForFunction((index) => Reveal.getIndices().h === index, index);
  return { page, frame: page.frameLocator("iframe"), isAt };
}

async function share(page, button) {
  await press(page, "Share");
  await press(page, button);
  const shared = await page.inputValue("#shared");
  await press(page, "Close");
  return shared;
}

test("a copied link holds the secrets, and repeats the run to the last digit", async (t) => {
  const page = await open(t, { seed: 7 }, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.fill("#key", SECRETS.key);
  await page.fill("#message", SECRETS.text);
  await shows(page, "#outcome", "30 of 30");
  assert.doesNotMatch(page.url(), /walnut|drawer/);
  const address = await share(page, "Copy link");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), address);

  const again = await tab(t);
  await again.goto(address);
  await finished(again);
  assert.equal(await picture(again), await picture(page));
});

test("a clicker walks through a sandboxed embed, reveals its secrets and moves on", async (t) => {
  const code = await share(await open(t, { ...SECRETS, hide: "key,message", paused: 1 }), "Copy iframe code");
  assert.match(code, /sandbox="allow-scripts"/);
  const { page, frame, isAt } = await deck(t, code);
  await page.keyboard.press("PageDown");
  await shows(frame, "#position", "Step 0 of 40");
  await frame.locator("#result .letter").first().waitFor();
  assert.equal(await frame.locator("header, #key, #message").count(), 0);
  assert.doesNotMatch(await frame.locator("main").innerText(), /walnut|drawer/);

  await page.keyboard.press("PageDown");
  await finished(frame);
  assert.equal(await text(frame, "#result"), SECRETS.text);
  await page.keyboard.press("PageDown");
  assert.equal(await frame.locator("#message").inputValue(), SECRETS.text);
  await page.keyboard.press("PageDown");
  assert.equal(await frame.locator("#key").inputValue(), SECRETS.key);
  await page.keyboard.press("PageDown");
  await isAt(2);
});

test("a clicker goes back to the previous slide from the start", async (t) => {
  const { page, frame, isAt } = await deck(t, `<iframe src="${link({ view: "game", embed: 1 })}"></iframe>`);
  await page.keyboard.press("PageDown");
  await shows(frame, "#player", "rounds");
  await page.keyboard.press("PageDown");
  await shows(frame, "[aria-current=step]", "hidden coin");
  await page.keyboard.press("PageUp");
  await shows(frame, "[aria-current=step]", "picks two messages");
  await page.keyboard.press("PageUp");
  await isAt(0);
});

test("a slide does no work before it is shown, or after", async (t) => {
  const source = link({ view: "game", rounds: 3, embed: 1, paused: 0 });
  const { page, frame } = await deck(t, `<iframe src="${source}" width="900" height="500"></iframe>`);
  await frame.locator(".board").waitFor({ state: "attached" });
  await page.waitForTimeout(500);
  assert.equal(page.workers().length, 0);

  await page.evaluate(() => Reveal.next());
  await frame.locator("#training").waitFor();
  await page.evaluate(() => Reveal.next());
  await page.waitForTimeout(500);
  const progress = () => frame.locator("progress").getAttribute("value");
  const before = await progress();
  await page.waitForTimeout(500);
  assert.ok(before > 0 && before < 1);
  assert.equal(await progress(), before);
});

test("every embed fits a 16:9 slide", async (t) => {
  for (const view of ["decrypt", "game", "recover", "crack", "results"]) {
    const page = await open(t, { view, embed: 1, paused: 0 }, SLIDE);
    await finished(page);
    const size = await page.evaluate(() => [document.body.scrollWidth, document.body.scrollHeight]);
    assert.deepEqual(size, [1280, 720], view);
  }
});

test("a demo saved as one file runs from disk with no network", async (t) => {
  const page = await open(t, SECRETS);
  await finished(page);
  const saved = await playSavedCopy(t, page);
  assert.equal(await text(saved, "#result"), SECRETS.text);
});
