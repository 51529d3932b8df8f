// The dashboard, a Preact page over the HTTP API. Start with app.tsx, which has the routes. plan/ and job/ are the two
// large pages, and preview/ and result/ are parts of a job's. schedule/ and pages/ have the others, and parts/ has what
// they share.

import { render } from "preact";
import { App } from "./app.tsx";

render(<App />, document.getElementById("app") as HTMLElement);
