// The files that make systemd or launchd run a server. See systemd.service(5), systemd.syntax(7) and launchd.plist(5).

export interface Service {
  /** The unit's name without `.service`, or launchd's label. */
  name: string;
  argv: string[];
  env: Record<string, string>;
  log: string;
}

/** A server that cannot start, as when its port is taken, is tried again after this long. */
const RESTART_SECONDS = 10;

/** systemd reads `%` as a specifier in every setting. */
const withoutSpecifiers = (text: string): string => text.replaceAll("%", "%%");

const quoted = (text: string): string => `"${withoutSpecifiers(text).replace(/["\\]/g, "\\$&")}"`;

export function systemdUnit({ argv, env, log }: Service): string {
  // The colon keeps systemd from reading `$` in the arguments as a variable.
  const [program = "", ...args] = argv;
  const command = [`:${program}`, ...args].map(quoted).join(" ");
  const variables = Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`);
  return `# Written by \`behest serve install\`.
[Unit]
Description=behest: schedules, dashboard and API

[Service]
ExecStart=${command}
${variables.join("\n")}
StandardOutput=append:${withoutSpecifiers(log)}
Restart=on-failure
RestartSec=${RESTART_SECONDS}
# Only the server is told to stop, so that it can cancel its jobs in good order.
KillMode=mixed

[Install]
WantedBy=default.target
`;
}

const xmlText = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const xmlString = (text: string): string => `<string>${xmlText(text)}</string>`;

export function launchdAgent({ name, argv, env, log }: Service): string {
  const variables = Object.entries(env).map(([variable, value]) => `<key>${variable}</key>${xmlString(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${xmlString(name)}
  <key>ProgramArguments</key>
  <array>
    ${argv.map(xmlString).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join("\n    ")}
  </dict>
  <key>StandardOutPath</key>${xmlString(log)}
  <key>StandardErrorPath</key>${xmlString(log)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key>
  <dict>
    <key>SuccessfulExit</key><false/>
  </dict>
  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>
</dict>
</plist>
`;
}
