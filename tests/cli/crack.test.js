import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, file, json, output, root } from "./support.js";

const passage = readFileSync(join(root, "shared/data/passage.txt"), "utf8");
const SUBSTITUTION = "substitution --key mbqpxtwzoscjfnykdvehlgauri";

test("it prints the reading, then the cipher and a key that decrypt takes", () => {
  assert.match(
    output("crack", "Wkh vhfuhw lv vdih\n"),
    /^The secret is safe\n\nSolved.\ncipher +Caesar\nkey +3\n$/,
  );
  for (const encryption of [SUBSTITUTION, "vigenere --key lighthouse"]) {
    const ciphertext = output(`encrypt ${encryption}`, passage);
    const { plaintext, cipher, key, confident } = json(["crack", file("a puzzle.txt", ciphertext)]);
    assert.deepEqual([plaintext, confident], [passage, true]);
    assert.equal(output(`decrypt ${cipher} --key ${key}`, ciphertext), passage);
  }
});

test("when unsure it marks letters and lists other readings, and takes hints", () => {
  const ciphertext = output(`encrypt ${SUBSTITUTION}`, "Bring the jam to my van");
  assert.match(output("crack --seed 1", ciphertext), /Not sure.*in doubt .*\[\w\].*Other readings:/s);
  const { plaintext } = json("crack --word jam --pin b=b,g=v --pin 15=y", ciphertext);
  assert.equal(plaintext, "Bring the jam to my van");
});

test("what it cannot read gets a description, and no cipher", () => {
  assert.match(output("crack", "SGVsbG8sIHdvcmxkIQ=="), /looks like Base64/);
  const { cipher, key, confident, looks_like } = json("crack", "48656c6c6f");
  assert.deepEqual([cipher, key, confident, looks_like], [null, null, false, "hex"]);
});

test("a corpus gives a model of another language, on the spot or saved", () => {
  const backwards = [...passage].reverse().join("");
  const ciphertext = output(`encrypt ${SUBSTITUTION}`, backwards.slice(0, 300));
  file("backwards.txt", backwards.repeat(6));
  output("train crack --corpus backwards.txt --out backwards.weights");
  assert.equal(json("inspect backwards.weights").kind, "crack");
  for (const model of ["--corpus backwards.txt", "--weights backwards.weights"]) {
    assert.equal(json(`crack ${model}`, ciphertext).plaintext, backwards.slice(0, 300));
  }
});

test("bad texts, hints and models are refused by name", () => {
  assertRefused("crack", /standard input: There is no text/, "\n");
  assertRefused("crack", /over 100000 characters/, "abc ".repeat(25_001));
  assertRefused("crack --pin x", /not a pin/, "Wkh");
  assertRefused("crack --pin z=e", /names no letter/, "Wkh");
  assertRefused("crack --word secret", /known word has 6 letters/, "Wkh");
  assertRefused("crack --cipher enigma", /Choose one of: caesar/, "Wkh");
  assertRefused("crack --weights ucgan-compact", /needs crack weights/, "Wkh");
  assertRefused("train crack --out small.weights", /10000 or more/, passage);
});

test("the English model is at most 5 MB", () => {
  assert.ok(statSync(join(root, "static/models/english.safetensors")).size <= 5e6);
});
