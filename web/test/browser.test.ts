import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  cells,
  download,
  drop,
  enter,
  enterQuery,
  exportAs,
  folder,
  inlay,
  openTab,
  panel,
  runQuery,
  shows,
  view,
} from "./harness";

const read = (name: string) => readFileSync(join(folder, name), "utf8");
const make = (name: string, query: string, ...flags: string[]) => inlay("sql", query, "--output", name, ...flags);

// Two million rows are taller than a browser can lay out.
make(
  "tall.parquet",
  "SELECT i AS n, 9007199254740993 + i AS id FROM range(2000000) t(i)",
  "--row-group-rows",
  "500000",
);
make(
  "events.parquet",
  `SELECT 9007199254740993 AS id, '00501' AS zip, 123456789012345678.91 AS amount,
     '2024-01-02 03:04:05.123456789'::TIMESTAMP_NS AS seen`,
);
writeFileSync(join(folder, "new_rows.csv"), 'zip,id,note\n00042,7,"a, ""b"""\n');

void test("open, jump, filter, sort and see the layout", async (t) => {
  const page = await view(t, "tall.parquet");
  const status = panel(page).locator("footer [role=status]");
  await shows(cells(page, 1), ["0", "9007199254740993"]);
  await shows(status, ["2,000,000 rows"]);

  await enter(page, "Go to row", "1,234,567");
  await shows(cells(page, 1234567), ["1234566", "9007199255975559"]);
  await page.keyboard.press("Control+End");
  await shows(cells(page, 2000000), ["1999999", "9007199256740992"]);
  await panel(page)
    .getByRole("grid")
    .evaluate((grid) => grid.scrollTo({ top: (grid.scrollHeight - grid.clientHeight) / 2 }));
  await shows(cells(page, 1000000), ["999999", "9007199255740992"]);

  await enter(page, "Filter", "m > 1");
  await shows(panel(page).getByRole("alert").filter({ hasText: 'no column "m"' }).getByRole("button"), ["Try again"]);
  await enter(page, "Filter", "n >= 1600000");
  await shows(status, ["400,000 of 2,000,000 rows"]);
  await shows(cells(page, 1), ["1600000", "9007199256340993"]);
  await panel(page).getByTitle("n: int64").click();
  await panel(page).getByTitle("n: int64").click();
  await shows(cells(page, 1), ["1999999", "9007199256740992"]);

  await panel(page).getByRole("button", { name: "Columns" }).click();
  await panel(page).getByRole("checkbox", { name: "id" }).uncheck();
  await page.keyboard.press("Escape");
  await enter(page, "Filter", "n < 3");
  await shows(status, ["3 of 2,000,000 rows"]);
  assert.equal(read(await exportAs(page, "CSV")), "n\n2\n1\n0\n");

  await openTab(page, "Columns");
  await shows(page.getByRole("article", { name: "id" }).locator("dd"), [
    "9007199254740993",
    "9007199254740995",
    "3",
    "0",
  ]);

  await openTab(page, "Layout");
  await enter(page, "Filter", "n >= 1600000");
  await shows(panel(page).locator(".group.skipped > :first-child"), ["0", "1", "2"]);
  await page.getByRole("button", { name: "Row group 3," }).press("Enter");
  await shows(panel(page).locator(".chunk dd").nth(3), ["1500000"]);
  await page.getByRole("button", { name: "Check every page" }).click();
  await page.getByText("No damage found in any page.").waitFor();
});

void test("a union is exported as CSV and converted back to Parquet", async (t) => {
  const page = await view(t, "events.parquet", "new_rows.csv");
  await openTab(page, "Workbench");
  await runQuery(page, "SELECT * FROM events UNION ALL BY NAME SELECT * FROM new_rows");
  await shows(cells(page, 1), [
    "9007199254740993",
    "00501",
    "123456789012345678.91",
    "2024-01-02T03:04:05.123456789",
    "NULL",
  ]);
  const csv = read(await exportAs(page, "CSV"));
  const rows = '9007199254740993,00501,123456789012345678.91,2024-01-02T03:04:05.123456789,\n7,00042,,,"a, ""b"""';
  assert.equal(csv, `id,zip,amount,seen,note\n${rows}\n`);

  await openTab(page, "Converter");
  await drop(page, "my union.csv", csv);
  await panel(page).getByText("nanoseconds").waitFor();
  await enter(page, "Type of id", "int32");
  await panel(page).getByRole("alert").getByText("9007199254740993").waitFor();
  await enter(page, "Type of id", "uint64");
  await shows(panel(page).locator("code"), ["inlay convert 'my union.csv' 'my union.parquet' --type id=uint64"]);
  const parquet = await download(page, page.getByRole("button", { name: "Download my union.parquet" }));
  assert.equal(inlay("cat", parquet), csv.trim());
  const { columns } = JSON.parse(inlay("schema", "--json", parquet)) as { columns: { type: string }[] };
  assert.deepEqual(
    columns.map(({ type }) => type.replace(/\(\d+,/, "(p,")),
    ["uint64", "string", "decimal(p,2)", "timestamp(ns)", "string"],
  );
});

void test("reading options mend a wrong guess, for SQL too", async (t) => {
  writeFileSync(join(folder, "old.csv"), Buffer.from("name,day\nZoë,03/04/2024\n", "latin1"));
  const page = await view(t, "old.csv");
  await panel(page).getByRole("alert").getByText("--charset").waitFor();
  await panel(page).getByRole("button", { name: "Reading options" }).click();
  await panel(page).getByLabel("Date format").fill("%d/%m/%Y");
  await enter(page, "Character set", "latin1");
  await shows(cells(page, 1), ["Zoë", "2024-04-03"]);
  await openTab(page, "Converter");
  await shows(panel(page).locator("code"), [
    "inlay convert old.csv old.parquet --charset latin1 --date-format %d/%m/%Y",
  ]);
  await openTab(page, "Workbench");
  await runQuery(page, "SELECT month(day) FROM old");
  await shows(cells(page, 1), ["4"]);
});

void test("the workbench completes, cancels, remembers, and exports more than it shows", async (t) => {
  const page = await view(t, "events.parquet");
  await openTab(page, "Workbench");
  await runQuery(page, "SELECT sum(range) FROM range(1e15::BIGINT)");
  await panel(page).getByRole("button", { name: "Cancel" }).click();
  await runQuery(page, "SELEC 1");
  await panel(page).getByRole("alert").getByText("syntax error").waitFor();

  await enterQuery(page, "FROM events SELECT ");
  await page.keyboard.type("amo");
  await page.getByRole("option", { name: "amount" }).click();
  await page.keyboard.press("Control+Enter");
  await shows(cells(page, 1), ["123456789012345678.91"]);

  await runQuery(page, "FROM range(150000)");
  await panel(page).getByText("First 100,000 rows").waitFor();
  assert.equal(inlay("count", await exportAs(page, "Parquet")), "150000");
  await panel(page).getByRole("button", { name: "History" }).click();
  await panel(page).getByRole("button", { name: "SELEC 1" }).click();
  await shows(page.getByRole("textbox", { name: "SQL" }), ["SELEC 1"]);
});

void test("markup stays text, nested numbers stay exact, and a damaged file spoils nothing", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const page = await view(t);
  await page.getByText("Drop a file anywhere").waitFor();
  await drop(page, "broken.parquet", "PAR1 and no more of it");
  await panel(page)
    .getByRole("alert")
    .getByText(/^broken\.parquet: /)
    .waitFor();

  await drop(page, `${markup}.jsonl`, `{"${markup}": "${markup}", "nested": {"ids": [9007199254740993]}}\n`);
  await shows(cells(page, 1), [markup, '{"ids":[9007199254740993]}']);
  await cells(page, 1).last().click();
  await shows(panel(page).locator(".detail .leaf .number"), ["9007199254740993"]);
  await shows(page.getByLabel("Source").locator(":checked"), [`${markup}.jsonl`]);
  await page.keyboard.press("2");
  await page.getByRole("heading", { name: markup }).waitFor();
  await page.keyboard.press("5");
  await page.getByLabel(`Type of ${markup}`).waitFor();
  assert.equal(await page.locator("img").count(), 1, "only the logo");
});

void test("a wide table renders only the columns in sight", async (t) => {
  make("wide.parquet", `SELECT ${Array.from({ length: 3000 }, (_, i) => `${i} AS c${i}`).join(", ")}`);
  const page = await view(t, "wide.parquet");
  await cells(page, 1).first().click();
  await page.keyboard.press("End");
  await shows(panel(page).locator("[role=gridcell][aria-selected=true]"), ["2999"]);
  assert.ok((await cells(page, 1).count()) < 40);
});
