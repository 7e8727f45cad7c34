// Runs every command that the docs and --help show, in their order.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, file, output, root } from "./support.js";

/** What is added to a command that would take minutes. */
const SHORTCUTS = [
  [/--model paper|^cipherlens experiment/, "--steps 2 --rows 60 --test-rows 2"],
  [/--report/, "--test-rows 2"],
  [/^cipherlens table --out/, "aes-r2 --trials 1000"],
  [/^cipherlens sweep/, "--keys 1 --pairs 1000 --trials 100"],
  [/^cipherlens train neuralcpa/, "--pairs 20000 --search-pairs 2000 --trials 1000"],
  [/^cipherlens bench/, "--seconds 0"],
];

const oneRound = (command) => command.replace(/--rounds (\d+)\.\.\d+/, "--rounds $1..$1");

const passage = readFileSync(join(root, "shared/data/passage.txt"), "utf8");
const intercepts = output("encrypt vigenere --key lemon --lines", passage.repeat(5));

function assertWork(name, commands) {
  const cwd = file(name.replace("/", " "));
  spawnSync("mkdir", [cwd]);
  symlinkSync(join(root, "examples"), join(cwd, "examples"));
  const files = {
    brown: passage.repeat(20),
    books: passage.repeat(6),
    novel: passage,
    letter: passage.slice(0, 300),
    intercepts,
    message: intercepts.slice(0, 300),
  };
  for (const [stem, text] of Object.entries(files)) file(`${name.replace("/", " ")}/${stem}.txt`, text);
  for (const command of commands) {
    const shortcut = SHORTCUTS.find(([pattern]) => pattern.test(command))?.[1] ?? "";
    const env = { ...process.env, PATH: `${dirname(binary)}:${process.env.PATH}` };
    const { status, stderr } = spawnSync(
      "bash",
      ["-o", "pipefail", "-c", `${oneRound(command)} ${shortcut}`],
      {
        cwd,
        env,
        input: "",
      },
    );
    assert.equal(status, 0, `${command}\n${stderr}`);
  }
}

const commandsIn = (text) =>
  [...text.matchAll(/^ *((?:echo .*\| )?cipherlens .*?)(?: +#.*)?$/gm)].map(([, command]) => command);

const pages = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
for (const page of ["README.md", ...pages.map((name) => `docs/${name}`)]) {
  const blocks = readFileSync(join(root, page), "utf8").match(/^```sh\n.*?^```/gms) ?? [];
  const commands = blocks.flatMap(commandsIn);
  if (commands.length > 0) test(`the commands of ${page} work`, () => assertWork(page, commands));
}

test("every command that takes arguments has an example, and it works", () => {
  const subcommands = (words) =>
    [
      ...(output([...words, "--help"]).match(/Commands:.*?\n\n/s)?.[0] ?? "").matchAll(
        /^ {2}(?!help)([a-z]+)/gm,
      ),
    ].map(([, name]) => [...words, name]);
  const leaves = (words) => (subcommands(words).length > 0 ? subcommands(words).flatMap(leaves) : [words]);
  const examples = [[], ...leaves([])].flatMap((words) => {
    const commands = commandsIn(output([...words, "--help"]));
    assert.ok(commands.length > 0 || ["models", "doctor"].includes(words[0]), `${words} has no example`);
    return commands;
  });
  assertWork("help", examples);
});
