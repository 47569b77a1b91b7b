import type { TargetedSubmitEvent } from "preact";
import { Menu } from "../ui/Menu";
import type { Reading } from "../wire";

interface Props {
  reading: Reading;
  onReading: (reading: Reading) => void;
}

function readingOf(form: HTMLFormElement): Reading {
  const data = new FormData(form);
  const text = (name: keyof Reading) => data.get(name) as string;
  return {
    delimiter: text("delimiter").replace("\\t", "\t"),
    charset: text("charset").trim(),
    date_format: text("date_format"),
    sheet: text("sheet"),
    skip_rows: text("skip_rows") ? Number(text("skip_rows")) : null,
    decimal_comma: text("decimal_comma") ? text("decimal_comma") === "true" : null,
    no_header: data.has("no_header"),
  };
}

/** Overrides what inlay guesses about text and spreadsheets. An empty field leaves the guess. */
export function ReadingMenu({ reading, onReading }: Props) {
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    onReading(readingOf(event.currentTarget));
  };
  const field = (label: string, name: keyof Reading, placeholder: string, pattern?: string) => (
    <label>
      {label}
      <input
        {...{ name, placeholder, pattern }}
        spellcheck={false}
        defaultValue={String(reading[name] ?? "").replace("\t", "\\t")}
      />
    </label>
  );
  return (
    <Menu icon="options" label="Reading options">
      {(close) => (
        <form
          class="reading"
          onSubmit={(event) => {
            submit(event);
            close();
          }}
        >
          {field("Delimiter", "delimiter", "such as ; or \\t")}
          {field("Character set", "charset", "such as windows-1252")}
          {field("Date format", "date_format", "such as %d/%m/%Y")}
          {field("Lines above the header", "skip_rows", "guessed", "\\d{1,9}")}
          {field("Worksheet", "sheet", "its name")}
          <label>
            Numbers
            <select name="decimal_comma">
              <option value="">guessed</option>
              <option value="false" selected={reading.decimal_comma === false}>
                1,234.5
              </option>
              <option value="true" selected={reading.decimal_comma === true}>
                1.234,5
              </option>
            </select>
          </label>
          <label>
            The first row is data
            <input type="checkbox" name="no_header" defaultChecked={reading.no_header} />
          </label>
          <button class="primary">Read again</button>
        </form>
      )}
    </Menu>
  );
}
