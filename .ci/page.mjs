// One task from the form to applied code, for .ci/page. It runs in the scratch repository.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { check, context, hold, link, look, page, server, shows } from "./page-browser.mjs";

const press = (name) => page.getByRole("button", { name, exact: true }).click();

// What a program on another port of the host gets from this browser.
async function seenNextDoor() {
  const seen = [];
  const neighbour = createServer((request, response) => {
    seen.push(request.url, request.headers);
    response.end("Hello");
  });
  await once(neighbour.listen(0, link.hostname), "listening");
  const tab = await context.newPage();
  await tab.goto(`http://${link.hostname}:${neighbour.address().port}/`);
  seen.push(await tab.evaluate(() => [document.cookie, { ...localStorage }, { ...sessionStorage }]));
  await tab.close();
  neighbour.close().closeAllConnections();
  return JSON.stringify(seen);
}

await check(async () => {
  await page.goto(link.origin);
  await shows("Open the link that");
  await page.goto(link.href);
  assert.equal(page.url(), `${link.origin}/`);
  await shows("Nothing waits for you");
  assert.ok(!(await seenNextDoor()).includes(link.searchParams.get("token")));

  // A reload, an old link and a new tab all get in.
  await page.reload();
  await shows("Nothing waits for you");
  await page.goto(`${link.origin}/?token=old`);
  await shows("Nothing waits for you");
  const tab = await context.newPage();
  await tab.goto(`${link.origin}/runs/none`);
  await tab.getByRole("link", { name: "Back to the overview" }).click();
  await tab.getByText("Nothing waits for you").waitFor();
  await tab.close();
  assert.equal(await page.getByText("need JavaScript").count(), 0);
  await look("empty");
  await page.keyboard.press("n");
  await page.keyboard.type("Account lockout");
  await page.getByLabel("What do you want?").fill("People guess passwords. Lock the account after five failed logins.");
  await page.getByLabel("Wishes").fill("Guessing a password gets nowhere");
  await press("Create and start");
  await shows("The spec needs your decision");
  const run = page.url();

  // The spec: returned with an answer, reworked, approved.
  await page.goto(link.origin);
  await page.locator("a.row").first().waitFor();
  await look("overview");
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await shows("How long does a lock last?");
  await look("spec");
  await press("Return");
  await shows("Say what the agent needs to know");
  await page.getByLabel("15 minutes", { exact: true }).check();
  await page.getByLabel("Comment").fill("A lock has to end by itself.");
  await press("Return");
  await shows("Changed since the returned version");
  await page.getByRole("button", { name: "Approve" }).waitFor();
  await shows("A lock ends after 15 minutes.");
  await look("reworked");
  hold(true);
  await press("Approve");

  // The page follows the run, and leaves alone what is being typed.
  await shows("The run is at work");
  const note = page.getByLabel("Note to the agent");
  await note.pressSequentially("Keep it ");
  await look("running");
  hold(false);
  await shows("The agent has a question");
  await page.keyboard.type("small");
  assert.equal(await note.inputValue(), "Keep it small");
  await press("Send the note");
  await page.locator("#rules").getByText("Keep it small").waitFor();
  for (const checked of [true, false]) {
    await page.getByRole("switch", { name: "Ask me when tests fail" }).click();
    await page.getByRole("switch", { name: "Ask me when tests fail", checked }).waitFor();
  }
  await look("question");
  await press("Only failed passwords");

  // The code: returned, reworked, changed behind the page's back, approved, applied.
  await shows("The code needs your approval");
  await shows("has read from the web");
  await shows("a guess from package.json");
  await page.getByLabel("Comment").fill("Name the limit.");
  await press("Return");
  await shows("+const MAX_FAILURES = 5;");
  await shows("The code needs your approval");
  await look("code");
  await page.evaluate(() => scrollTo(0, 300));
  await page.reload();
  await page.waitForFunction(() => scrollY === 300);

  await page.getByLabel("Comment").fill("Good to go.");
  const decide = ["decide", run.split("/").pop(), "return", "--comment", "Name the limit, still."];
  await once(spawn("accord", decide, { stdio: "ignore" }), "exit");
  await shows("This changed since you opened the page");
  await press("Approve");
  await shows("has changed since it was read");
  await press("Reload");
  await page.locator("#stale").waitFor({ state: "hidden" });
  await page.waitForFunction(() => document.getElementById("comment")?.value === "Good to go.");
  await press("Approve");
  await shows("Approved, and ready to deliver");
  await look("deliver");
  assert.ok(!fs.existsSync("src/lockout.js"));
  await press("Apply to lockout");
  await shows("Applied to lockout.");
  assert.match(execFileSync("git", ["show", "HEAD:src/lockout.js"], { encoding: "utf8" }), /MAX_FAILURES/);

  await page.goto(link.origin);
  await shows("Nothing waits for you");
  await look("done");
  await page.locator("#tasks a.row").click();
  await shows("People guess passwords.");
  await look("task");
  await page.goBack();
  await shows("Nothing waits for you");
  server.kill();
  await shows("accord ui does not answer");
});
