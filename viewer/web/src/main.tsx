// The web viewer. It uses only the public web SDK.
import { render } from "preact";
import { App } from "./app.js";

// A link's secret is in the fragment, and a browser does not load a page again when only that changes.
addEventListener("hashchange", () => location.reload());
// Nor does it after going back from a scene that the list has just made, and a page that it kept has lost its sockets.
addEventListener("popstate", () => location.reload());
addEventListener("pageshow", (event) => event.persisted && location.reload());
// A file that misses its target must not replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

render(<App />, document.getElementById("app") ?? document.body);
