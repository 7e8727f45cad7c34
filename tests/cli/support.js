// Runs the built binary as a user would.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const binary = process.env.CIPHERLENS ?? join(root, "target/release/cipherlens");

const scratch = mkdtempSync(join(tmpdir(), "cipherlens test "));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** The path of a scratch file, which is written if there are contents. */
export function file(name, contents) {
  const path = join(scratch, name);
  if (contents !== undefined) writeFileSync(path, contents);
  return path;
}

/** `command` is a list of arguments, or one string with spaces between them. */
const words = (command) => (Array.isArray(command) ? command : command.split(" "));

export function run(command, input = "") {
  return spawnSync(binary, words(command), { input, cwd: scratch, encoding: "utf8", maxBuffer: 2 ** 28 });
}

/** Sends `signal` to a run as soon as it has written the file `name`. */
export async function interrupt(command, name, signal) {
  const child = spawn(binary, words(command), { cwd: scratch, stdio: "ignore" });
  const exit = once(child, "exit");
  while (!existsSync(file(name)) && child.exitCode === null) await setTimeout(10);
  child.kill(signal);
  assert.deepEqual(await exit, [null, signal], "it ended before it could be interrupted");
}

export function output(command, input) {
  const { status, stdout, stderr } = run(command, input);
  assert.equal(status, 0, stderr);
  return stdout;
}

export function json(command, input) {
  return JSON.parse(output([...words(command), "--json"], input));
}

export function assertRefused(command, cause, input) {
  const { status, stdout, stderr } = run(command, input);
  assert.match(stderr, cause);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: "" }, stderr);
}
