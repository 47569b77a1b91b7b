// Bundles the page into the folder that the Go program embeds. The same sources give the same bytes.
import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const outdir = "../internal/web/assets";

async function licence(name: string): Promise<string> {
  const folder = `node_modules/${name}`;
  const file = (await readdir(folder)).find((file) => /^licen[cs]e/i.test(file));
  if (!file) throw new Error(`${name} has no licence file`);
  return `${name}\n${"=".repeat(name.length)}\n\n${(await readFile(`${folder}/${file}`, "utf8")).trim()}\n`;
}

await rm(outdir, { recursive: true, force: true });
await cp("static", outdir, { recursive: true });
const { metafile } = await build({
  entryPoints: ["src/main.tsx"],
  outdir,
  chunkNames: "[name]",
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  format: "esm",
  legalComments: "none",
  target: ["chrome123", "firefox128", "safari17.5"],
});
const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => /(?<=node_modules\/)(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
);
const notices = await Promise.all([...new Set(bundled)].sort().map(licence));
await writeFile(`${outdir}/licences.txt`, notices.join("\n\n").replaceAll("\r\n", "\n"));
