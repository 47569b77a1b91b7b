import assert from "node:assert/strict";
import { test } from "node:test";
import { Scale } from "../src/grid/scale";

const tall = new Scale(100e6 * 28, 700);
const bottom = tall.height - 700;

void test("a dragged scrollbar reaches both ends and the middle", () => {
  assert.equal(tall.follow(5e8, 4e6, 0), 0);
  assert.equal(tall.follow(0, 0, bottom), tall.maxOffset);
  assert.equal(tall.follow(0, 0, bottom / 2), tall.maxOffset / 2);
});

void test("a wheel moves the rows pixel for pixel, wherever they are", () => {
  for (const offset of [0, 99_950, 1e9, tall.maxOffset - 120]) {
    const from = tall.scrollAt(offset);
    assert.ok(Math.abs(tall.follow(offset, from, from + 120) - (offset + 120)) < 1e-3);
  }
});

void test("a table that fits a browser is not scaled", () => {
  const short = new Scale(5e6, 700);
  assert.equal(short.scrollAt(3e6), 3e6);
  assert.equal(short.follow(0, 0, 3e6), 3e6);
});
