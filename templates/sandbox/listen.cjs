// Opens a listener on the loopback address, and runs each of the command lines that it is given as JSON, with the
// listener's port as a last argument. It prints what each of them printed.
const { spawnSync } = require("node:child_process");
const { createServer } = require("node:net");

const listener = createServer().listen(0, "127.0.0.1", () => {
  const runs = JSON.parse(process.argv[2]).map(([program, ...args]) => {
    const options = { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"], timeout: 10_000 };
    const { stdout, stderr, error } = spawnSync(program, [...args, listener.address().port], options);
    return { stdout: stdout ?? "", stderr: error?.message ?? stderr };
  });
  console.log(JSON.stringify(runs));
  listener.close();
});
