import assert from "node:assert/strict";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, file, json, output, root } from "./support.js";

const QUICK = "--pairs 30000 --search-pairs 2000 --trials 5000 --seed 1";
const KEY = "0123456789abcdef";

test("9 rounds of SIMON32 beat the paper, and all 32 score chance", () => {
  const reduced = json("train neuralcpa simon32 --rounds 9 --trials 50000 --seed 1 --out nine");
  assert.ok(reduced.accuracy > 0.792 && reduced.success_rate > 0.884, JSON.stringify(reduced));
  const full = json(`train neuralcpa simon32 --rounds 32 ${QUICK} --out full`);
  assert.ok(Math.abs(full.success_rate - 0.5) < 0.025, JSON.stringify(full));
});

test("a user's key is never saved, so measuring again needs it", () => {
  output(`train neuralcpa speck32 --rounds 4 --key ${KEY} ${QUICK} --out own`);
  assert.equal(json("inspect own").key, null);
  assertRefused("eval own", /--key/);
  assert.ok(json(`eval own --key ${KEY} --trials 2000`).success_rate > 0.95);
});

test("score tells related pairs from unrelated ones", () => {
  const { key, difference } = json("inspect speck32-r6");
  const hex = (block) => (block >>> 0).toString(16).padStart(8, "0");
  const calledRelated = (partner) => {
    const blocks = Array.from({ length: 500 }, (_, i) => Math.imul(i, 0x9e3779b1));
    const plaintexts = blocks.flatMap((block) => [block, partner(block)]).map(hex);
    const ciphertexts = output(`encrypt speck32 --rounds 6 --key ${key} --hex`, plaintexts.join("\n"));
    const { logits } = json("score --weights speck32-r6", ciphertexts.replaceAll(/(.+)\n(.+)/g, "$1 $2"));
    return logits.filter((logit) => logit > 0).length / blocks.length;
  };
  assert.ok(calledRelated((block) => block ^ Number.parseInt(difference, 16)) > 0.8);
  assert.ok(calledRelated((block) => ~block) < 0.2);
});

test("two differences win more often than one", () => {
  output(`train neuralcpa speck32 --rounds 5 --any-key ${QUICK} --out one`);
  output(`train neuralcpa speck32 --rounds 5 --any-key --difference 00200000 ${QUICK} --out two`);
  const wins = (team) => json(`instances ${team} --trials 20000 --seed 1`).success_rate;
  assert.ok(wins("one two") > wins("one") + 0.01);
  assertRefused("instances one one", /Leave one out/);
});

test("table writes every form, and resumes from the weights that it left", () => {
  const command = "table aes-r2 aes-r3 --trials 2000 --seed 1 --out table";
  const { rows } = json(command);
  assert.deepEqual([rows.length, rows[0].success_rate, rows[0].short], [2, 1, false]);
  for (const form of ["md", "csv", "svg", "json"]) {
    assert.match(readFileSync(file(`table/table.${form}`), "utf8"), /aes-r3/);
  }
  const made = () => statSync(file("table/models/aes-r2.safetensors")).mtimeMs;
  const before = made();
  rmSync(file("table/models/aes-r3.safetensors"));
  assert.deepEqual(json(command).rows, rows);
  assert.equal(made(), before);
});

test("the page's table says what the shipped weights do", () => {
  const { models } = json("models");
  const rows = JSON.parse(readFileSync(join(root, "static/results.json"), "utf8"));
  assert.ok(rows.length >= 32);
  for (const { name, success_rate, trials } of rows) {
    const { score } = models.find((model) => model.name === name);
    assert.deepEqual([score.won / score.trials, score.trials], [success_rate, trials], name);
  }
});

test("bad rounds, differences and weights are refused by name", () => {
  const train = "train neuralcpa speck32 --out never --rounds";
  assertRefused(`${train} 0`, /cannot run 0 rounds/);
  assertRefused(`${train} 5 --difference 00000000`, /difference is zero/);
  assertRefused(`${train} 5 --difference 40`, /difference has 2 hex digits/);
  assertRefused(`${train} 9 --from simon32-r9`, /for simon32, not speck32/);
  assertRefused("train neuralcpa caesar --rounds 1 --out never", /classical cipher/);
  assertRefused("score --weights speck32-r6", /line 1/, "12345678");
});

test("the key search is not left at the partly wrong keys where one climb stops", () => {
  const search = (options) =>
    json(`train neuralcpa ${options} --pairs 0 --trials 5000 --out climbed --force`);
  // There, the accuracies are 0.85 and 0.63.
  const hidden = "5dbed01f5e329a8830bca64383a3d82b21924afa66f7166ad6d0075de0afd79a";
  assert.ok(search(`speck128 --rounds 9 --from speck128-r8-any --key ${hidden} --seed 1`).accuracy > 0.96);
  assert.ok(
    search("present --rounds 7 --difference 0000000d00000000 --from present-r6-alt-any --seed 4").accuracy >
      0.67,
  );
});
