// Uses the overview and a spec's page by keyboard, at a phone's width, in a repository with many specs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { check, link, look, page, shows } from "./page-browser.mjs";

const accord = (...words) => execFileSync("accord", words, { encoding: "utf8" });
const tasks = () => JSON.parse(accord("status", "--all", "--format", "json")).tasks;
const visibleRows = () => page.locator("#specs .row").locator("visible=true").count();

async function tabTo(control) {
  for (let presses = 0; !(await control.evaluate((it) => it === document.activeElement)); presses++) {
    assert.ok(presses < 100, "Tab does not reach the control");
    await page.keyboard.press("Tab");
  }
}

async function press(name) {
  await tabTo(page.getByRole("button", { name, exact: true }));
  await page.keyboard.press("Enter");
}

accord("new", "Zebra", "--spec-only", "--criterion", "Five failed logins lock the account.");
const spec = fs.readFileSync("wiki/specs/zebra.md", "utf8");
for (let number = 100; number < 300; number++) fs.writeFileSync(`wiki/specs/draft-${number}.md`, spec.replace("Zebra", `Draft ${number}`));
accord("spec", "submit", "zebra");
fs.writeFileSync("lock.js", "const limit = 5; // REVIEW(question): why five?\n");

await check(async () => {
  await page.goto(link.href);
  await shows("Merging work into main");
  await look("overview");
  await page.setViewportSize({ width: 390, height: 800 });
  assert.ok((await page.evaluate(() => document.documentElement.scrollHeight)) < 5000);
  assert.match(await page.locator("#waiting [data-find]").first().innerText(), /Zebra/);

  // The filter finds what is folded, and holds when the page is updated.
  assert.equal(await visibleRows(), 8);
  await page.keyboard.press("/");
  await page.keyboard.type("DRAFT 29");
  assert.equal(await visibleRows(), 12);
  fs.writeFileSync("wiki/specs/draft-929.md", spec.replace("Zebra", "Draft 929"));
  await shows("Draft 929");
  assert.equal(await visibleRows(), 13);
  await page.keyboard.type(' "]');
  await shows("No task, spec or run has all those words");
  await page.keyboard.press("Control+A");
  await page.keyboard.press("Delete");
  assert.equal(await visibleRows(), 8);

  await tabTo(page.getByLabel("why five?"));
  await page.keyboard.type("The policy says so");
  await press("Answer");
  await shows("its comment is removed");

  // Enter in the title starts nothing. A run that cannot start leaves one task, and an empty form.
  await page.keyboard.press("n");
  await page.keyboard.type("Refunds\n");
  await press("Create and start");
  await shows("is made, but its run cannot start");
  assert.equal(await page.getByLabel("Title").inputValue(), "");
  assert.equal(tasks().length, 1);

  await page.goto(`${link.origin}/specs/draft-100`);
  await shows("Your decision");
  await page.keyboard.press("c");
  await page.keyboard.type("Three, not five");
  await press("Return");
  await shows("What comes next");
  fs.writeFileSync("wiki/specs/draft-100.md", spec.replace("Five", "Three"));
  await page.locator("#changes ins", { hasText: "Three" }).waitFor();
  await look("changed");
  await press("Approve");
  await shows("Start the run");
});
