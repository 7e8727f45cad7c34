// Nothing is lost to a killed run, a full disk or a divergence.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { assertRefused, binary, file, interrupt, json, output, root, run } from "./support.js";

const [KEY, OTHER_KEY] = ["0123456789abcdef", "c0ffee0123456789"];
const bytes = (name) => readFileSync(file(name));

// Each takes a few seconds, and the first checkpoint comes after one.
const RUNS = {
  "the paper's network, over epochs": `neuralcpa speck32 --rounds 4 --model dbitnet --pairs 2000 --epochs 30 --batch 250 --key ${KEY}`,
  "a recipe with stages and a key search": "neuralcpa speck32 --rounds 7",
  "the compact UC-GAN": "ucgan --rows 200 --steps 600",
};

for (const [index, [name, options]] of Object.entries(RUNS).entries()) {
  const signal = index % 2 ? "SIGINT" : "SIGKILL";
  test(`after ${signal}, the same command ends with the same bytes: ${name}`, async () => {
    const command = `train ${options} --device cpu ${options.startsWith("ucgan") ? "--test-rows 5" : "--trials 500"}`;
    await interrupt(`${command} --seed 3 --out cut${index}`, `cut${index}.checkpoint`, signal);
    assert.ok(!existsSync(file(`cut${index}`)));
    assert.match(run(`${command} --out cut${index}`).stderr, /Resuming/);
    output(`${command} --seed 3 --out whole${index}`);
    assert.ok(bytes(`cut${index}`).equals(bytes(`whole${index}`)));
    assert.ok(!existsSync(file(`cut${index}.checkpoint`)));
  });
}

test("a checkpoint refuses another key, corpus or run, and is kept", async () => {
  const long = "train neuralcpa katan32 --rounds 40 --pairs 100000000 --out long";
  const oracle = (key) => ["--oracle", `"${binary}" encrypt katan32 --rounds 40 --hex --key ${key}0000`];
  await interrupt([...long.split(" "), ...oracle(KEY)], "long.checkpoint", "SIGKILL");
  const saved = bytes("long.checkpoint");
  assertRefused([...long.split(" "), ...oracle(OTHER_KEY)], /long.checkpoint.*the key has changed/);
  assertRefused(`${long} --key ${KEY}0000 --batch 99`, /other settings/);
  assertRefused("train ucgan --out long", /another run, a distinguisher for KATAN32/);
  assert.ok(bytes("long.checkpoint").equals(saved) && !saved.includes(KEY));

  const passage = readFileSync(join(root, "shared/data/passage.txt"), "utf8");
  const gan = "train ucgan --corpus corpus --steps 100000 --out gan";
  file("corpus", passage.repeat(20));
  await interrupt(gan, "gan.checkpoint", "SIGKILL");
  file("corpus", passage.repeat(20).replaceAll("e", "a"));
  assertRefused(gan, /other settings or rows/);
});

test("a sweep goes on from its last row", async () => {
  const sweep = "sweep speck32 --rounds 3..5 --keys 2 --pairs 5000 --trials 500 --device cpu";
  await interrupt(`${sweep} --seed 1 --out cut`, "cut/sweep.md", "SIGKILL");
  const { stderr, stdout } = run(`${sweep} --out cut`);
  assert.doesNotMatch(stderr, /Trying SPECK32\/64, 3 of/);
  assert.equal(stdout, output(`${sweep},cpu --seed 1`));
});

test("on a full disk the old weights stay whole, and no part of the new ones is left", () => {
  // Past a size limit, a write fails as it does on a full disk.
  const limited = (command) =>
    spawnSync("bash", ["-c", `trap '' XFSZ; ulimit -f 1; exec "$0" ${command}`, binary], {
      cwd: file(""),
      encoding: "utf8",
    });
  file("full", "old weights");
  const before = readdirSync(file(""));
  const { status, stderr } = limited("train neuralcpa aes --rounds 2 --trials 10 --out full --force");
  assert.match(stderr, /Cannot save full/);
  assert.deepEqual([status, `${bytes("full")}`, readdirSync(file(""))], [1, "old weights", before]);
});

test("a run goes on at a lower rate, as it must after a divergence", () => {
  const network = "--width 8 --blocks 1 --embedding 2 --batch 2 --rows 60 --test-rows 2";
  const train = `train ucgan --model pix2pix --cipher caesar ${network} --steps 4 --out lowered`;
  output(`${train} --lr 0.1 --pause-at 2`);
  assertRefused(`${train} --lr 0.2`, /other settings/);
  assert.match(run(`${train} --lr 0.01`).stderr, /Resuming/);
});

test("a run that diverges fails, and writes no weights", () => {
  // Every weight becomes the largest half float.
  const weights = readFileSync(join(root, "static/models/speck32-r5-any.safetensors"));
  const start = 8 + weights.readUInt32LE();
  const tensors = Buffer.alloc(weights.length - start, "ff7b", "hex");
  const header = Buffer.from(`${weights.subarray(8, start)}`.replace(/(?<=crc32\\":)\d+/, crc32(tensors)));
  weights.writeUInt32LE(header.length);
  file("huge", Buffer.concat([weights.subarray(0, 8), header, tensors]));
  const { status, stderr } = run(
    "train neuralcpa speck32 --rounds 5 --any-key --from huge --pairs 50000 --lr 10 --batch 10 --seed 1 --out wild",
  );
  assert.deepEqual(
    [status, /diverged.*Lower the learning rate/.test(stderr), existsSync(file("wild"))],
    [1, true, false],
  );
});

test("checkpoints of the first format go on", () => {
  const folder = join(root, "tests/cli/format-1");
  for (const [name, command] of Object.entries(JSON.parse(readFileSync(join(folder, "commands.json"))))) {
    copyFileSync(join(folder, `${name}.checkpoint`), file(`${name}.checkpoint`));
    const { status, stderr } = run(`${command} --out ${name}`);
    assert.deepEqual([status, /Resuming/.test(stderr)], [0, true], stderr);
  }
});

test("shards and several devices give what one run does, and a merge names missing shards", () => {
  const table = "table aes-r2 aes-r3 aes-r3-any --trials 2000 --seed 1 --out";
  output(`${table} parts --shard 2/3`);
  assert.match(run(`${table} parts --merge 3`).stderr, /not finished: 1,3\./);
  for (const shard of [1, 3]) output(`${table} parts --shard ${shard}/3`);
  assert.deepEqual(json(`${table} parts --merge 3`).rows, json(`${table} spread --device auto,auto`).rows);
  assertRefused("eval aes-r2 --device cpu,cpu", /one device/);
});

test("a sweep's shards, one of them cut short, merge into what one run gives", async () => {
  const sweep = "sweep speck32 --rounds 3..5 --pairs 5000 --trials 500 --device cpu";
  const shard = (which) => `${sweep} --seed 1 --out keys --shard ${which}`;
  const merge = `${sweep} --out keys --merge 2`;
  assertRefused(`${sweep} --out keys --shard 1/2`, /one --seed/);
  output(shard("2/2"));
  await interrupt(shard("1/2"), "keys/sweep-1-of-2.checkpoint", "SIGKILL");
  assert.match(run(merge).stderr, /not finished: 1\./);
  output(shard("1/2"));
  assertRefused(shard("1/2"), /key-1.json exists/);
  assert.deepEqual(json(shard("4/4")).rows, []);

  assertRefused(`${merge} --keys 2`, /another run.*--keys 3/);
  assertRefused(`${merge} --seed 2`, /has the seed 1/);
  assert.deepEqual(json(merge), json(`${sweep} --seed 1 --out one`));
  assert.deepEqual(readFileSync(file("keys/sweep.csv")), readFileSync(file("one/sweep.csv")));
  file("keys/key-2.json", "{");
  assertRefused(merge, /key-2.json is damaged/);
});
