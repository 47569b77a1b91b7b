// The SQL editor, which is most of the page's code and so loads only with the workbench.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  completeFromList,
  ifNotIn,
  insertBracket,
  type Completion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { PostgreSQL, sql, SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { sqlName } from "../format";

/** The columns of each table, for completion. */
export type Catalog = Record<string, string[]>;

export interface Editor {
  /** The selection, or all the text if nothing is selected. */
  query: () => string;
  setText: (text: string) => void;
  setCatalog: (catalog: Catalog) => void;
  destroy: () => void;
}

const dialect = SQLDialect.define({
  ...PostgreSQL.spec,
  caseInsensitiveIdentifiers: true,
  keywords:
    "all analyze and anti as asc asof between by case cast cross desc describe distinct else end except exclude " +
    "exists explain filter first from full group having ilike in inner intersect interval is join last lateral " +
    "left like limit not nulls offset on or order outer over partition pivot positional qualify recursive replace " +
    "right sample select semi show summarize then try_cast union unpivot using values when where window with",
  builtin:
    "approx_count_distinct arg_max arg_min avg coalesce count date_diff date_trunc dense_rank histogram lag lead " +
    "length lower max median min quantile_cont regexp_extract regexp_matches round row_number stddev strftime " +
    "string_agg strptime sum time_bucket unnest upper",
});

const highlight = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)", fontWeight: "600" },
  { tag: [tags.string], color: "var(--string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--number)" },
  { tag: [tags.typeName, tags.standard(tags.name)], color: "var(--accent)" },
  { tag: tags.comment, color: "var(--dim)", fontStyle: "italic" },
]);

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--dim)", paddingLeft: "10px" },
  ".cm-tooltip": { background: "var(--surface)", border: "1px solid var(--line)", boxShadow: "var(--shadow)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-soft)", color: "var(--text)" },
});

/** Completes keywords, tables, `table.column`, and the columns of every table on their own. */
function language(catalog: Catalog) {
  const columns = [...new Set(Object.values(catalog).flat())];
  const autocomplete = ifNotIn(
    ["String", "QuotedIdentifier", "LineComment", "BlockComment", "CompositeIdentifier", "."],
    completeFromList(columns.map(columnCompletion)),
  );
  return [sql({ dialect, schema: catalog, upperCaseKeywords: true }), dialect.language.data.of({ autocomplete })];
}

function columnCompletion(label: string): Completion {
  return { label, type: "property", boost: 1, apply: /^[a-z_]\w*$/i.test(label) ? label : sqlName(label) };
}

/** Left to itself, Chromium gives text typed over a selection an inline style, which the policy forbids. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty) return false;
    view.dispatch(
      insertBracket(state, data) ?? state.update(state.replaceSelection(data), { userEvent: "input.type" }),
    );
    return true;
  },
});

export function createEditor(host: HTMLElement, text: string, run: () => void): Editor {
  // In a shadow root CodeMirror adopts its style sheet, where it would otherwise insert a
  // style element, which the content security policy forbids.
  const root = host.attachShadow({ mode: "open" });
  const compartment = new Compartment();
  const runKey = { key: "Mod-Enter", run: () => (run(), true) };
  const view = new EditorView({
    parent: root,
    root,
    doc: text,
    extensions: [
      keymap.of([runKey, { key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
      [lineNumbers(), history(), bracketMatching(), closeBrackets(), autocompletion({ icons: false })],
      [theme, syntaxHighlighting(highlight), EditorView.lineWrapping, typeOverSelection],
      EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      compartment.of(language({})),
    ],
  });
  return {
    query: () => {
      const { from, to } = view.state.selection.main;
      return from === to ? view.state.doc.toString() : view.state.sliceDoc(from, to);
    },
    setText: (insert) => {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, selection: { anchor: insert.length } });
      view.focus();
    },
    setCatalog: (catalog) => view.dispatch({ effects: compartment.reconfigure(language(catalog)) }),
    destroy: () => view.destroy(),
  };
}
