// Runs the built binary as a user would.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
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
export function run(command, input = "") {
  const args = Array.isArray(command) ? command : command.split(" ");
  return spawnSync(binary, args, { input, cwd: scratch, encoding: "utf8", maxBuffer: 2 ** 28 });
}

export function output(command, input) {
  const { status, stdout, stderr } = run(command, input);
  assert.equal(status, 0, stderr);
  return stdout;
}

export function json(command, input) {
  return JSON.parse(output(Array.isArray(command) ? [...command, "--json"] : `${command} --json`, input));
}

export function assertRefused(command, cause, input) {
  const { status, stdout, stderr } = run(command, input);
  assert.match(stderr, cause);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: "" }, stderr);
}
