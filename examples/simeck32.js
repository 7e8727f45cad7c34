// Simeck32/64 (Yang et al., CHES 2015) as an oracle: node examples/simeck32.js [ROUNDS [KEY]]
//
// It answers blocks, `rounds` and `rekey`, which is all that every command but `play` needs.
import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";

const FULL_ROUNDS = 32;
const SEQUENCE = 0x9a42bb1f;

/** @type {(word: number, bits: number) => number} */
const rotate = (word, bits) => ((word << bits) | (word >>> (16 - bits))) & 0xffff;

/** @type {(word: number) => number} */
const f = (word) => (word & rotate(word, 5)) ^ rotate(word, 1);

/** @type {(key: Buffer) => number[]} */
function schedule(key) {
  const words = [6, 4, 2, 0].map((offset) => key.readUInt16BE(offset));
  for (let i = 0; words.length < FULL_ROUNDS; i++) {
    words.push(words[i] ^ f(words[i + 1]) ^ 0xfffc ^ ((SEQUENCE >>> i) & 1));
  }
  return words;
}

let rounds = Number(process.argv[2] ?? FULL_ROUNDS);
let keys = schedule(process.argv[3] ? Buffer.from(process.argv[3], "hex") : randomBytes(8));

/** @type {(request: string) => string} */
function answer(request) {
  if (/^[0-9a-f]{8}$/.test(request)) {
    const block = Number.parseInt(request, 16);
    let [left, right] = [block >>> 16, block & 0xffff];
    for (let i = 0; i < rounds; i++) [left, right] = [right ^ f(left) ^ keys[i], left];
    return (left * 0x10000 + right).toString(16).padStart(8, "0");
  }
  const asked = Number(/^rounds (\d+)$/.exec(request)?.[1]);
  if (asked >= 1 && asked <= FULL_ROUNDS) rounds = asked;
  else if (request === "rekey") keys = schedule(randomBytes(8));
  else return "error: not a request that this oracle knows";
  return "ok";
}

// One write for all the requests that arrive together is many times faster than one for each.
let replies = "";
function flush() {
  process.stdout.write(replies);
  replies = "";
}
createInterface({ input: process.stdin }).on("line", (request) => {
  if (!replies) setImmediate(flush);
  replies += `${answer(request)}\n`;
});
