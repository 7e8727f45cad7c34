// Attacks on an oracle in another process, which alone knows the key.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, binary, file, json, output, root, run } from "./support.js";

const KEY = "c0ffee0123456789";
const SIMECK = join(root, "examples/simeck32.js");

const ours = (command) => `"${binary}" ${command}`;
const against = (command, oracle) => [...command.split(" "), "--oracle", oracle];

test("the oracle follows the protocol, and a refusal has no effect", () => {
  const requests = ["6574694c", "challenge 6574694c 00000001", "guess 0", "challenge 00000001 00000002"];
  requests.push("00000002", "guess 1", "rounds 99", "nonsense", "6574694c", "rekey", "6574694c");
  const replies = output("oracle speck32 --key 1918111009080100", requests.join("\n"));
  const [refusal, block] = ["error: .*", "[0-9a-f]{8}"];
  const expected = ["a86842f2", refusal, refusal, block, refusal, "(won|lost)", refusal, refusal];
  assert.match(replies, new RegExp(`^${[...expected, "a86842f2", "ok", `(?!a868)${block}`].join("\n")}\n$`));
});

test("recover finds the key of an oracle that can only encrypt, and counts its queries", () => {
  const oracle = `tee requests | ${ours(`encrypt speck32 --rounds 8 --hex --key ${KEY}`)}`;
  const { key, queries } = json(against("recover speck32 --rounds 8 --seed 1", oracle));
  assert.equal(key, KEY);
  assert.equal(queries, readFileSync(file("requests"), "utf8").split("\n").length - 1);
});

test("Gohr's attack finds the key behind a differential", () => {
  const oracle = ours(`oracle speck32 --rounds 10 --key ${KEY}`);
  const result = json(against("recover speck32 --rounds 10 --seed 1", oracle));
  assert.equal(result.key, KEY);
  assert.ok(result.queries_for_two_round_keys <= 12_800, `${result.queries_for_two_round_keys}`);
});

test("recover says why it cannot work", () => {
  const { key, reason } = json("recover speck32 --rounds 22");
  assert.deepEqual([key, /Choose 11 or fewer/.test(reason)], [null, true]);
  assertRefused("recover speck32 --rounds 3", /4 or more/);
  assertRefused("recover aes --rounds 4", /SIMON or SPECK/);
});

test("play's count of wins and queries is the outside referee's", () => {
  const oracle = `${ours("oracle aes --rounds 3 --seed 2")} | tee replies`;
  const result = json(against("play aes --rounds 3 --trials 2000 --instances 8 --seed 1", oracle));
  const replies = readFileSync(file("replies"), "utf8").trim().split("\n");
  assert.equal(result.won, replies.filter((reply) => reply === "won").length);
  assert.equal(result.queries, replies.filter((reply) => reply.length === 32).length);
  assert.equal(result.queries - result.training_queries, 2000 * (1 + 2 * 8));
  assert.ok(result.success_rate > 0.65, `${result.success_rate}`);
});

test("play wins every game with a whole key, and half against a full cipher", () => {
  assert.equal(json("play simon32 --rounds 10 --trials 1000 --seed 1").won, 1000);
  const { success_rate } = json("play speck32 --rounds 22 --trials 10000 --instances 8 --seed 1");
  assert.ok(Math.abs(success_rate - 0.5) < 0.02, `${success_rate}`);
});

test("search finds the paper's difference unaided, and nothing in a full cipher", () => {
  assert.equal(json("search speck64 --rounds 7 --seed 1").differences[0].difference, "0000008080000000");
  assert.match(output("search speck32 --rounds 22 --seed 1"), /None found with this budget/);
});

test("the example is Simeck, and a sweep finds its weak round counts and no others", () => {
  const vector = execFileSync("node", [SIMECK, "32", "1918111009080100"], { input: "65656877\n" });
  assert.equal(`${vector}`, "770d2c76\n");

  const sweep =
    "sweep custom --block-bits 32 --keys 2 --pairs 20000 --trials 2000 --out sweep --force --rounds";
  const row = (rounds) => json(against(`${sweep} ${rounds}`, `node "${SIMECK}"`)).rows[0];
  const [weak, full] = [row("5..5"), row("32..32")];
  assert.ok(weak.success_rate_min > 0.9 && weak.result === "distinguished", JSON.stringify(weak));
  assert.equal(full.result, "none found with this budget");
  assert.match(readFileSync(file("sweep/sweep.csv"), "utf8"), /^32,.*none found/m);
  assert.match(readFileSync(file("sweep/sweep.svg"), "utf8"), /Rounds/);
  assertRefused("sweep speck32 --rounds 3..4 --out sweep", /exists/);
  assertRefused("search custom --rounds 3", /--block-bits and --oracle/);
});

test("an oracle that exits, stalls or talks nonsense gets a clear error", () => {
  for (const [oracle, cause] of [
    ["exit 3", /exited without answering "[0-9a-f]{8}"/],
    ["exec sleep 60", /stalled.*--oracle-timeout/],
    ["sed -u s/.*/hello/", /with "hello".*8 hex digits/],
    ["sed -u 's/.*/error: busy/'", /refused.*busy/],
  ]) {
    const { status, stderr } = run(against("recover speck32 --rounds 6 --oracle-timeout 1", oracle));
    assert.match(stderr, cause);
    assert.equal(status, 1);
  }
});

test("training so far is kept when the oracle fails, and can go on", () => {
  const train = "train neuralcpa custom --block-bits 32 --rounds 3 --pairs 20000 --trials 500 --out kept";
  const oracle = `node "${SIMECK}" 3 ${KEY}`;
  assert.match(run(against(train, `sed -u 30000q | ${oracle}`)).stderr, /kept\.partial.*--from.*exited/s);
  assert.ok(!existsSync(file("kept")));
  assert.equal(json("inspect kept.partial").cipher, "custom");
  assert.ok(json(against(`${train} --from kept.partial`, oracle)).success_rate > 0.95);
  assert.ok(json(against("eval kept --trials 500", oracle)).success_rate > 0.95);
  assertRefused(`eval kept --key ${KEY}`, /--oracle/);
});
