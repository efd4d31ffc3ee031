// Run by .ci/checks/browser.sh.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { after, test } = require("node:test");
const { HOSTILE_FILE, finish, open, serve, shopReport, syntheticReport } = require("./support.js");

const shop = shopReport();
after(finish);

const rows = (page) => page.locator("#files tbody tr").evaluateAll((all) => all.map((row) => row.dataset.name));
const line = (page, text) => page.locator(".source section > div", { hasText: text }).first();
const current = (page) => page.locator(".current > code").innerText().then((text) => text.trim());
const background = (locator) => locator.evaluate((element) => getComputedStyle(element).backgroundColor);
const heading = (page) => page.locator("h1").first().textContent();

async function navigate(page, action) {
  await Promise.all([page.waitForEvent("load"), action()]);
}

async function openFile(page, name) {
  await navigate(page, () => page.locator(`#files tr[data-name=${JSON.stringify(name)}] a`).click());
}

test("the tree folds, sorts and filters, and the view is kept", async (t) => {
  const page = await open(t, shop);
  assert.deepEqual((await rows(page)).slice(0, 2), ["shop", "src/lib.rs"]);
  await page.getByRole("button", { name: "shop", exact: true }).click();
  assert.deepEqual(await rows(page), ["shop", "tax", "tax/src/lib.rs"]);

  await page.keyboard.press("/");
  await page.keyboard.type("SHELF store");
  assert.deepEqual(await rows(page), ["shop", "src/store/", "src/store/shelf.rs"]);
  await page.reload();
  assert.deepEqual(await rows(page), ["shop", "src/store/", "src/store/shelf.rs"]);

  await page.getByLabel("Filter files").fill("");
  await page.getByLabel("Flat list").check();
  const sort = () => page.locator("#files").getByRole("button", { name: "Lines", exact: true }).click();
  const percents = async () => (await page.locator("#files td:nth-child(3) b").allInnerTexts()).map(parseFloat);
  await sort();
  const ascending = await percents();
  assert.deepEqual([ascending.length, ascending[0], ascending.at(-1)], [6, 0, 100]);
  assert.deepEqual(ascending, ascending.toSorted((a, b) => a - b));
  await sort();
  assert.deepEqual(await percents(), ascending.toReversed());

  await page.getByLabel("Hide fully covered").check();
  await navigate(page, () => page.locator(".project").click());
  assert.deepEqual(await percents(), ascending.toReversed().slice(1));
});

test("the keyboard reaches files and missed blocks", async (t) => {
  const page = await open(t, shop);
  const press = (key) => page.keyboard.press(key);
  await press("g");
  await page.keyboard.type("shelf");
  await page.getByText("1 file", { exact: true }).waitFor();
  await navigate(page, () => press("Enter"));
  assert.equal(await heading(page), "shop/shop/store/shelf.rs");
  await navigate(page, () => press("]"));
  await navigate(page, () => press("["));
  await navigate(page, () => press("u"));
  assert.equal(await heading(page), "shop/shop/store");
  await navigate(page, () => press("u"));
  await press("j");
  await navigate(page, () => press("Enter"));

  await press("j");
  assert.equal(await current(page), "let number = text.parse()?;");
  await press("j");
  await press("k");
  await press("J");
  assert.equal(await current(page), "Ok(number)");
  await press("p");
  await press("j");
  assert.equal(await current(page), "0");
  await press("j");
  assert.equal(await current(page), "pub fn refund(total: u32) -> u32 {");

  await page.reload();
  assert.equal(await current(page), "pub fn refund(total: u32) -> u32 {");
  const box = await page.locator(".current").boundingBox();
  assert.ok(box.y > 40 && box.y < 580, "a linked line is in view, below the legend");
  await press("?");
  assert.ok(await page.getByRole("dialog", { name: "Keys" }).isVisible());
});

test("without scripts the report reads, links and switches", async (t) => {
  const page = await open(t, shop, { javaScriptEnabled: false });
  assert.match(await heading(page), /^Changed lines/);
  assert.equal(await page.locator("button:visible, input[type=search]:visible").count(), 0);
  await navigate(page, () => page.locator("#patch .miss", { hasText: "day == 1" }).locator("a").click());
  assert.match(await page.locator(".changed:target").innerText(), /day == 1/);

  await navigate(page, () => page.locator(".project").click());
  await openFile(page, "src/lib.rs");
  const marks = ["Ok(number)", "let off", "let fee", "panic!"].map((text) => line(page, text).locator("b").innerText());
  assert.deepEqual(await Promise.all(marks), ["1 ✓", "1 ◐", "0 ✗", "–"]);
  assert.equal(await line(page, "let off").locator("mark").innerText(), "net * percent / 100");
  for (const words of ["net > 0 was never false", "this ? never returned an error", "MC/DC: 1 of 3 conditions"]) {
    assert.ok(await page.getByText(words).isVisible(), words);
  }
  const missed = line(page, "let fee").locator("code");
  assert.notEqual(await background(missed), "rgba(0, 0, 0, 0)");
  await page.locator(".legend .miss").click();
  assert.equal(await background(missed), "rgba(0, 0, 0, 0)");
});

test("hostile names and source stay text", async (t) => {
  // Without the policy, so that only escaping can pass this.
  const page = await open(t, shop, { bypassCSP: true });
  const isClean = async () => assert.deepEqual(await page.evaluate(() => [window.injected, document.images.length]), [undefined, 0]);
  await page.keyboard.press("g");
  await page.locator("#picker a", { hasText: HOSTILE_FILE }).waitFor();
  await isClean();
  await page.keyboard.press("Escape");
  await openFile(page, `src/${HOSTILE_FILE}`);
  assert.ok((await heading(page)).endsWith(HOSTILE_FILE));
  await isClean();

  await page.goBack();
  await openFile(page, "src/lib.rs");
  const source = fs.readFileSync(path.join(shop, "../../../src/lib.rs"), "utf8");
  assert.equal((await page.locator(".source section > div > code").allTextContents()).join("\n") + "\n", source);
  await isClean();
});

test("the theme follows the system until it is switched", async (t) => {
  const page = await open(t, shop, { colorScheme: "dark" });
  const isDark = async () => Number((await background(page.locator("body"))).match(/\d+/)) < 128;
  assert.ok(await isDark());
  await page.keyboard.press("d");
  await openFile(page, "src/lib.rs");
  assert.ok(!(await isDark()));
});

for (const [colorScheme, width] of [["light", 1280], ["dark", 360]]) {
  test(`pages are accessible and fit: ${colorScheme}, ${width} pixels`, async (t) => {
    const page = await open(t, shop, { colorScheme, viewport: { width, height: 700 }, bypassCSP: true });
    const check = async () => {
      await page.evaluate(require("axe-core").source);
      const { violations } = await page.evaluate(() => axe.run({ runOnly: ["wcag2a", "wcag2aa"], preload: false }));
      assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    };
    await check();
    await openFile(page, "src/lib.rs");
    await check();
    await navigate(page, () => page.getByRole("link", { name: "Functions", exact: true }).click());
    await check();
  });
}

test("a line's tests load on request, from a file and from a strict server", async (t) => {
  const { directory, report } = syntheticReport("tests", "--lines", "3000", "--tests", "10000");
  const sizes = fs.readdirSync(directory).map((name) => fs.statSync(path.join(directory, name)).size);
  assert.ok(sizes.reduce((a, b) => a + b) < 2e6, "10,000 tests stay small");
  const expected = report("--tests-for", "file5.rs:493").trim().split("\n").map((row) => row.split("\t")[3]);
  assert.ok(expected.length > 200);

  for (const where of [directory, await serve(directory)]) {
    const page = await open(t, where);
    await openFile(page, "crate0/src/file5.rs");
    assert.equal(await page.locator("script").count(), 1);
    await page.locator("#L493 > b").click();
    await page.getByText(`${expected.length} tests; the first 200`).waitFor();
    assert.deepEqual(await page.locator("#picker code").allInnerTexts(), expected.slice(0, 200));
    await page.keyboard.type(expected.at(-1));
    assert.ok((await page.locator("#picker code").allInnerTexts()).includes(expected.at(-1)));
  }
});

test("a large directory and a long file are split, and stay linked", async (t) => {
  const wide = syntheticReport("wide", "--lines", "12000", "--file-lines", "10", "--crate-files", "2000");
  const page = await open(t, wide.directory);
  assert.equal((await rows(page)).length, 4);
  await page.keyboard.press("g");
  await page.getByText("1,200 files").waitFor();
  await page.keyboard.type("file1199");
  await navigate(page, () => page.keyboard.press("Enter"));
  assert.match(await heading(page), /file1199\.rs$/);

  const long = await open(t, syntheticReport("long", "--lines", "1", "--file-lines", "12000").directory);
  await navigate(long, () => long.getByRole("link", { name: "Functions", exact: true }).click());
  await long.getByLabel("Filter functions").fill("weigh_0_11 file0.rs:11");
  const late = long.getByRole("link", { name: /^weigh_0_11\d\d$/ }).last();
  const name = await late.innerText();
  await navigate(long, () => late.click());
  assert.match(await current(long), new RegExp(`^pub fn ${name}\\(`));
  const box = await long.locator(".current").boundingBox();
  assert.ok(box.y > 0 && box.y < 600);
});
