import { parseTree, type Node } from "jsonc-parser";
import { useMemo, useState } from "preact/hooks";
import { oneLine, plural } from "../format";
import type { Cell } from "../wire";

/** A value on one line, with NULL and the empty string told apart from text that spells them. */
export function Value({ cell }: { cell: Cell }) {
  if (cell === null) return <span class="null">NULL</span>;
  return cell === "" ? <span class="null">empty</span> : <>{oneLine(cell)}</>;
}

/** A nested value as a tree. Its leaves are slices of the JSON text, so no digit is lost. */
export function Tree({ json }: { json: string }) {
  const root = useMemo(() => parseTree(json), [json]);
  return root ? <Branch json={json} node={root} depth={0} /> : null;
}

const step = 100;

function Branch({ json, node, name, depth }: { json: string; node: Node; name?: string; depth: number }) {
  const [open, setOpen] = useState(depth < 2);
  const [shown, setShown] = useState(step);
  const children = node.children ?? [];
  const label = name !== undefined && <span class="key">{name}</span>;
  if (children.length === 0) {
    return (
      <div class="leaf">
        {label}
        <span class={node.type}>{json.slice(node.offset, node.offset + node.length)}</span>
      </div>
    );
  }
  const branch = (child: Node, i: number) => {
    const [key, value] = child.type === "property" ? (child.children ?? []) : [];
    return <Branch key={i} json={json} node={value ?? child} name={String(key?.value ?? i)} depth={depth + 1} />;
  };
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {label}
        <span class="dim">{plural(children.length, node.type === "array" ? "item" : "field")}</span>
      </summary>
      {open && children.slice(0, shown).map(branch)}
      {children.length > shown && <button onClick={() => setShown(shown * 4)}>Show more</button>}
    </details>
  );
}
