// With no GPU, these run wgpu on a software Vulkan driver.
import assert from "node:assert/strict";
import { test } from "node:test";
import { json, run } from "./support.js";

const { devices } = json("doctor");

test("doctor finds that wgpu computes what the CPU does", () => {
  assert.equal(devices.find(({ device }) => device === "wgpu").status, "agrees");
});

test("a device that is asked for by name is never replaced", () => {
  const { status, stderr } = run("eval simon32-r9 --device cuda:99");
  assert.equal(status, 1);
  assert.match(stderr, /CUDA/);
});

for (const { device } of devices.filter(({ status }) => status === "agrees")) {
  test(`both trainings work on ${device}`, () => {
    const options = `--device ${device} --seed 1 --force --out weights`;
    const gan = json(`train ucgan --cipher caesar:7 --rows 1000 --steps 25 ${options}`);
    assert.deepEqual([gan.device, gan.directions[0].accuracy], [device, 1]);
    const budget = "--pairs 5000 --batch 250 --trials 500";
    const game = json(`train neuralcpa speck32 --rounds 2 --any-key ${budget} ${options}`);
    assert.ok(game.device === device && game.success_rate > 0.95, JSON.stringify(game));
  });
}
