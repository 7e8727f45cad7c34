import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { assertRefused, binary, json, output } from "./support.js";

test("a Vigenère key runs on across lines, unless each line is a message", () => {
  assert.equal(output("encrypt vigenere --key KEY", "Hello,\nWorld!\n"), "Rijvs,\nUyvjn!\n");
  assert.equal(output("encrypt vigenere --key KEY --lines", "Hello,\nWorld!\n"), "Rijvs,\nGspvh!\n");
  assert.equal(json("decrypt vigenere --key key", "Fmeorèpo").plaintext, "Vigenère");
});

test("hex blocks match the SPECK paper's vector, however they are typed", () => {
  const key = "--key 1918111009080100 --hex";
  assert.equal(output(`encrypt speck32 ${key}`, "6574694c\r\n\n0x6574 694C"), "a86842f2\na86842f2\n");
  assert.equal(output(`decrypt speck32 ${key}`, "a86842f2"), "6574694c\n");
});

test("a ChaCha block is RFC 8439's, and has no inverse", () => {
  const key = `--key ${Buffer.from([...Array(32).keys()]).toString("hex")} --hex`;
  const block = output(`encrypt chacha20 ${key}`, "01000000000000090000004a00000000");
  assert.match(block, /^10f1e7e4d13b5915500fdd1fa32071c4[0-9a-f]{88}a2503c4e\n$/);
  assertRefused(`decrypt chacha20 ${key}`, /no inverse/, "00".repeat(16));
});

test("text survives a round trip through a reduced block cipher", () => {
  const options = "simon32 --rounds 9 --key 0123456789abcdef";
  assert.equal(output(`decrypt ${options}`, output(`encrypt ${options}`, "Grüße 🙂\n")), "Grüße 🙂\n");
});

test("a closed pipe is quiet", () => {
  const command = 'set -o pipefail; "$0" encrypt caesar --key 1 | head -c 1';
  const { status, stdout, stderr } = spawnSync("bash", ["-c", command, binary], {
    input: "a".repeat(1e6),
    encoding: "utf8",
  });
  assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: "b", stderr: "" });
});

test("bad input is refused with its cause", () => {
  const speck = "speck32 --key 1918111009080100";
  assertRefused("encrypt enigma --key a", /no cipher called "enigma".*caesar/, "text");
  assertRefused("encrypt vigenere --key k3y", /'3' at position 2/, "text");
  assertRefused("encrypt caesar --key 3", /no text/, " \n");
  assertRefused("encrypt caesar missing.txt --key 3", /Cannot read missing.txt/);
  assertRefused("encrypt caesar --key 3", /not UTF-8/, Buffer.from("Café", "latin1"));
  assertRefused("encrypt speck32 --key 12", /2 hex digits.*needs 16/, "text");
  assertRefused(`encrypt ${speck} --rounds 23`, /Choose 1 to 22/, "text");
  assertRefused(`encrypt ${speck} --hex`, /line 2.*'x'/, "\n1234567x");
  assertRefused(`decrypt ${speck}`, /Check the key/, "00000000");
});
