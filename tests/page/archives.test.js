// What `make package` packs works with no checkout at hand.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { file, root } from "../cli/support.js";
import { finished, launch, serve, text } from "./support.js";

const { tab } = await launch();

const archives = execFileSync("scripts/package", [file("")], { cwd: root, encoding: "utf8" });
const [program, site] = archives
  .trim()
  .split("\n")
  .map((archive) => {
    execFileSync("tar", ["-xzf", archive], { cwd: file("") });
    return archive.replace(".tar.gz", "");
  });

test("the program reads a message with its own models, and bash completes its commands", () => {
  const script = `echo 'Dwwdfn dw gdzq' | ./cipherlens decrypt caesar --weights ucgan-compact
    source completions/cipherlens.bash
    COMP_WORDS=(cipherlens reco) COMP_CWORD=1; _cipherlens cipherlens reco cipherlens; echo "$COMPREPLY"`;
  assert.equal(
    execFileSync("bash", ["--norc", "-ec", script], { cwd: program, env: {}, encoding: "utf8" }),
    "Attack at dawn\nrecover\n",
  );
});

test("the site works under a sub-path", async (t) => {
  const page = await tab(t);
  await page.goto(`${await serve(site)}#model=shipped&text=Meet me at the station at nine`);
  await finished(page);
  assert.equal(await text(page, "#result"), "Meet me at the station at nine");
});
