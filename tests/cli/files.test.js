// Files as people save them, and files past the limits.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { truncateSync } from "node:fs";
import { test } from "node:test";
import { assertRefused, binary, file, json, output, run } from "./support.js";

const SAVED = {
  "a byte-order mark": (text) => `\ufeff${text}`,
  "UTF-16": (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "big-endian UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "blank lines": (text) => `\n${text.replaceAll("\n", "\n \n")}`,
  capitals: (text) => text.toUpperCase(),
  "no last newline": (text) => text.trimEnd(),
};

const lettersOf = (text) => text.toLowerCase().replace(/[^a-z]/g, "");

test("pairs of ciphertexts score the same however they are saved", () => {
  const clean = "c69be9bb 65656877\na86842f2 6574694c\n";
  const ways = {
    ...SAVED,
    "0x": (text) => text.replace(/\w+/g, "0x$&"),
    groups: (text) => text.replace(/\w{4}/g, "$& "),
  };
  const score = (name, contents) => output(["score", file(name, contents), "--weights", "simon32-r9"]);
  for (const [name, save] of Object.entries(ways))
    assert.equal(score(name, save(clean)), score("clean", clean), name);
  assertRefused("score --weights simon32-r9", /bare CR/, clean.replaceAll("\n", "\r"));
});

test("messages read the same however they are saved", () => {
  const plain = 'She said "meet me at the station".\nIt\'s the one by the river, at nine.\n';
  const clean = output("encrypt vigenere --key defg --lines", plain);
  const ways = {
    ...SAVED,
    "bare CR": (text) => text.replaceAll("\n", "\r"),
    "curly quotes": (text) => text.replace(/"(.*)"/, "“$1”").replace("'", "’"),
    accents: (text) => text.replace(" ", " è ").replace(",", " e\u0300,"),
  };
  for (const [name, save] of Object.entries(ways)) {
    const { plaintext } = json(["decrypt", file(name, save(clean)), "--weights", "ucgan-compact", "--lines"]);
    assert.equal(lettersOf(plaintext.normalize()), lettersOf(plain), name);
  }
});

test("past a limit, input is refused within a memory cap", () => {
  for (const name of ["huge.txt", "huge.weights"]) truncateSync(file(name, ""), 2 ** 31);
  // A header that claims 90 MB, in a file of ten bytes.
  file("boastful", Buffer.from("804a5d05000000007b7d", "hex"));
  for (const [command, status, cause] of [
    ["train ucgan --corpus huge.txt --out never", 2, /over 1 GB/],
    ["encrypt caesar huge.txt --key 3", 2, /over 1 GB/],
    ["inspect huge.weights", 2, /over 256 MB/],
    ["inspect boastful", 2, /cut short/],
    ["score --weights simon32-r9 < <(yes a | tr -d '\\n')", 2, /over 4096 bytes/],
    [`recover speck32 --rounds 6 --oracle "yes a | tr -d '\\n'"`, 1, /answered .* with "aaaa/],
  ]) {
    const options = {
      cwd: file(""),
      encoding: "utf8",
      env: { ...process.env, RAYON_NUM_THREADS: "2", MIMALLOC_ARENA_RESERVE: "0" },
    };
    const result = spawnSync(
      "bash",
      ["-c", `ulimit -d 200000; "$0" --device cpu ${command}`, binary],
      options,
    );
    assert.match(result.stderr, cause);
    assert.equal(result.status, status, command);
  }
});

test("whatever an oracle replies, the run ends with a message", () => {
  const pieces = [
    "deadbeef",
    "0x",
    "f",
    " ",
    "\n",
    "\n",
    "\r",
    "\0",
    "\xff",
    "won",
    "ok",
    "error:",
    "\x1b[2J",
  ];
  for (let seed = 0; seed < 40; seed++) {
    const picks = createHash("sha256").update(`${seed}`).digest();
    const noise = [...picks].map((pick) => pieces[pick % pieces.length]).join("");
    file("replies", Buffer.from("deadbeef\n".repeat(seed) + noise, "latin1"));
    const { status, stderr } = run(["search", "speck32", "--rounds", "3", "--oracle", "cat replies"]);
    assert.deepEqual(
      [status, /^error: The oracle [^\n]*\n$/.test(stderr), stderr.includes("\x1b")],
      [1, true, false],
      stderr,
    );
  }
});
