// Builds the program, serves files with it, and drives Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { chromium, type Locator, type Page } from "playwright-core";

export const folder = mkdtempSync(join(tmpdir(), "inlay-browser-"));
const program = join(folder, "inlay");
execFileSync("go", ["build", "-o", program, "../cmd/inlay"], { stdio: "inherit" });

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((directory) => join(directory, "chromium"))
  .find(existsSync);
assert.ok(executablePath, "chromium must be on PATH");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs the program in the test folder and returns what it printed. */
export function inlay(...args: string[]): string {
  return execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] }).trim();
}

/**
 * Opens `inlay view` on some sources. The test then also fails if the page breaks its security
 * policy, throws or calls another server, or if the program leaves a temporary file.
 */
export async function view(t: TestContext, ...sources: string[]): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  const TMPDIR = join(folder, crypto.randomUUID());
  mkdirSync(TMPDIR);
  const server = spawn(program, ["view", "--no-open", "--quiet", ...sources], {
    cwd: folder,
    env: { ...process.env, TMPDIR },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exit = once(server, "exit");
  const faults: string[] = [];
  t.after(async () => {
    await page.close();
    server.kill();
    assert.deepEqual(await exit, [0, null]);
    assert.deepEqual(readdirSync(TMPDIR), []);
    assert.deepEqual(faults, []);
  });
  const url = String(await Promise.race([once(server.stdout, "data"), exit])).trim();
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  await page.goto(url);
  return page;
}

/** The view that is on show. */
export const panel = (page: Page): Locator => page.locator(".panel:not([inert])");

export const openTab = (page: Page, name: string): Promise<void> => page.getByRole("tab", { name }).click();

export async function enter(page: Page, label: string, text: string): Promise<void> {
  const input = panel(page).getByLabel(label, { exact: true });
  await input.fill(text);
  await input.press("Enter");
}

/** Waits until the elements have exactly these texts. */
export async function shows(elements: Locator, texts: string[]): Promise<void> {
  for (let tries = 0; tries < 600 && !isDeepStrictEqual(await elements.allTextContents(), texts); tries++) {
    await setTimeout(25);
  }
  assert.deepEqual(await elements.allTextContents(), texts);
}

/** The cells of a row of the grid, counted from 1. */
export const cells = (page: Page, row: number): Locator =>
  panel(page).locator(`[aria-rowindex="${row + 1}"] [role=gridcell]`);

/** Saves in the test folder what a click downloads, and returns its name. */
export async function download(page: Page, button: Locator): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), button.click()]);
  await file.saveAs(join(folder, file.suggestedFilename()));
  return file.suggestedFilename();
}

export async function exportAs(page: Page, format: string): Promise<string> {
  await panel(page).getByRole("button", { name: "Export" }).click();
  return download(page, panel(page).getByRole("button", { name: format, exact: true }));
}

export async function runQuery(page: Page, query: string): Promise<void> {
  await enterQuery(page, query);
  await page.keyboard.press("Control+Enter");
}

export async function enterQuery(page: Page, query: string): Promise<void> {
  await page.getByRole("textbox", { name: "SQL" }).click();
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(query);
}

/** Drops a file on the window, as from a file manager. */
export async function drop(page: Page, name: string, text: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.text], file.name));
      return transfer;
    },
    { name, text },
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
}
