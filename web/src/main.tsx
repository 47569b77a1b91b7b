import { render } from "preact";
import { App } from "./App";
import { pressShortcut } from "./shell";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/grid.css";
import "./styles/views.css";
import "./styles/layout.css";

addEventListener("keydown", pressShortcut);
render(<App />, document.body);
