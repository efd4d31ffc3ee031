// Makes reports with the real commands, and opens them in Chromium.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "cover-browser-"));
const HOSTILE_FILE = `<img src=x onerror="injected=1">#?%41 'é'.rs`;
const POLICY = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; require-trusted-types-for 'script'";

function run(cwd, program, ...args) {
  const ours = path.join(process.env.COVER_BIN, program);
  const { CARGO_TARGET_DIR, ...env } = process.env;
  return execFileSync(fs.existsSync(ours) ? ours : program, args, { cwd, env, stdio: "pipe", encoding: "utf8", maxBuffer: 1 << 28 });
}

/** testdata/shop, with a hostile file name and an uncommitted change. */
function shopReport() {
  const root = path.join(scratch, "shop");
  const append = (file, text) => fs.appendFileSync(path.join(root, file), text);
  fs.cpSync(path.join(__dirname, "../../testdata/shop"), root, { recursive: true });
  append(`src/${HOSTILE_FILE}`, `pub fn odd(s: &str) -> bool {\n    s == "<b>"\n}\n`);
  append("src/lib.rs", `#[path = ${JSON.stringify(HOSTILE_FILE)}]\npub mod odd;\n`);
  run(root, "git", "init", "-q");
  run(root, "git", "add", ".");
  run(root, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Start");
  append("src/store/mod.rs", "\npub fn is_holiday(day: u32) -> bool {\n    day == 1\n}\n");
  run(root, "cargo-cover", "cover", "--workspace", "--mcdc", "--mode", "count", "--html", "--diff", "HEAD");
  return path.join(root, "target/cover/html");
}

function syntheticReport(name, ...size) {
  run(scratch, "examples/synthetic-data", name, ...size);
  const report = (...flags) => run(path.join(scratch, name), "covdata", "report", "-i", "data", ...flags);
  report("--html", "--output-dir", "out");
  return { directory: path.join(scratch, name, "out/html"), report };
}

/** Serves a report on loopback under a strict policy. */
async function serve(directory) {
  const types = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };
  const server = http.createServer((request, response) => {
    const file = path.join(directory, path.basename(request.url.split("?")[0]));
    if (!fs.existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": types[path.extname(file)], "Content-Security-Policy": POLICY });
    response.end(fs.readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/index.html`;
}

const launched = chromium.launch({
  executablePath: process.env.CHROMIUM,
  // Chromium cannot start its sandbox as root.
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});

/** Opens a report's front page. Any error, refused resource or request to elsewhere fails the test. */
async function open(test, report, options = {}) {
  const url = report.startsWith("http") ? report : pathToFileURL(path.join(report, "index.html")).href;
  const context = await (await launched).newContext({ viewport: { width: 1280, height: 600 }, ...options });
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(new URL(".", url).href) || faults.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

async function finish() {
  await (await launched).close();
  fs.rmSync(scratch, { recursive: true });
}

module.exports = { HOSTILE_FILE, finish, open, serve, shopReport, syntheticReport };
