import { once } from "node:events";
import { createServer } from "node:net";
import { execa } from "execa";
import { onTestFinished, vi } from "vitest";
import { findProgram } from "../../src/platform/programs.ts";

export const hasGitea = Boolean(findProgram("gitea", process.env));

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A new Gitea on loopback, with the user `ann`. */
export async function startGitea(box) {
  const port = await freePort();
  const config = box.write(
    "app.ini",
    `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[api]
DEFAULT_PAGING_NUM = 2
[cron.update_checker]
ENABLED = false
[oauth2]
JWT_SIGNING_ALGORITHM = HS256
`,
  );
  const gitea = (words, options) =>
    execa("gitea", ["--config", config, "--work-path", box.cwd, ...words.split(" ")], {
      env: { HOME: box.root },
      ...options,
    });
  await gitea("migrate");
  await gitea(
    "admin user create --username ann --random-password --email ann@example.com --must-change-password=false",
  );
  const { stdout } = await gitea("admin user generate-access-token --username ann --scopes all --raw");
  const server = gitea("web", { reject: false, stdio: "ignore" });
  onTestFinished(async () => void (server.kill("SIGKILL") && (await server)));
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(`${url}/api/v1/version`), { timeout: 60_000, interval: 200 });
  return { url, token: stdout.split("\n").at(-1) };
}
