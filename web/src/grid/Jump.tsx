import { useState } from "preact/hooks";

/** Takes a row number from 1, or a percentage, and reports a row from 0. */
export function Jump({ rows, onJump }: { rows: number; onJump: (row: number) => void }) {
  const [text, setText] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    const number = parseFloat(text.replace(/[,_ ]/g, ""));
    if (Number.isNaN(number)) return;
    onJump(Math.floor(text.includes("%") ? (rows * number) / 100 : number - 1));
    setText("");
  };
  return (
    <form class="jump" onSubmit={submit}>
      <input
        aria-label="Go to row"
        data-key="g"
        placeholder="Go to row"
        title="A row number, or a share such as 50%"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <kbd>G</kbd>
    </form>
  );
}
