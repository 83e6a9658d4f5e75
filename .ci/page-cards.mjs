// Presses each button of each card on which a run waits, for .ci/page. It uses the keyboard alone, at
// a phone's width, and runs in a scratch repository.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { check, context, link, look, page, serve, server, shows } from "./page-browser.mjs";

const { HOME } = process.env;
const COMMENT = "Mind the clock";
const accord = (...words) => JSON.parse(spawnSync("accord", [...words, "--format", "json"], { encoding: "utf8" }).stdout);
const prompts = (run) => fs.readFileSync(`${HOME}/prompts/${run}`, "utf8");
const button = (name, scope = page) => scope.getByRole("button", { name, exact: true });
const comment = page.locator("#comment");

// The name tells .ci/page-cards-agent what to do.
function goal(name, rounds = 3) {
  const file = `${HOME}/${name}.yaml`;
  fs.writeFileSync(file, `goal: Lock after five\nmax_iterations: ${rounds}\nchecks: [{name: locks, command: grep -q five lock.txt}]\n`);
  return ["run", "--spec", file];
}

const start = (name, rounds) => accord(...goal(name, rounds)).run;

// Starts a run, and gives it each of `commands`.
function after(name, ...commands) {
  const run = start(name);
  for (const [verb, ...words] of commands) accord(verb, run, ...words);
  return run;
}

async function hanging() {
  const file = `${HOME}/agent.pid`;
  fs.rmSync(file, { force: true });
  const driver = spawn("accord", goal("hangs"), { stdio: "ignore" });
  const ended = once(driver, "exit");
  while (!fs.existsSync(file) || !fs.readFileSync(file, "utf8")) await sleep(50);
  return { driver, ended, agent: fs.readFileSync(file, "utf8").trim(), run: accord("log").run };
}

async function interrupted() {
  const { driver, ended, run } = await hanging();
  driver.kill("SIGKILL");
  await ended;
  return run;
}

function failedPullRequest() {
  fs.writeFileSync(`${HOME}/gh-is-down`, "");
  const run = after("works", ["decide", "approve"], ["apply", "--pr"]);
  fs.rmSync(`${HOME}/gh-is-down`);
  return run;
}

let specs = 0;
function changedSources() {
  const spec = `lock-${++specs}`;
  accord("new", `Lock ${specs}`, "--criterion", "It locks.");
  accord("spec", "set", spec, "AC-001", "not-implemented", "--evidence", "check:locks");
  accord("spec", "approve", spec);
  const { run } = accord("run", spec);
  const prd = fs.readdirSync("wiki/plans").find((name) => name.includes(spec));
  fs.appendFileSync(`wiki/plans/${prd}`, "\n## Background\n\nBots try a lot.\n");
  return accord("resume", run).run;
}

// For each card: how a run gets there, and the card that each of its buttons leads to. `unread` are
// the buttons with which no agent gets the comment.
const APPROVAL = "#wait-code_approval";
const REWORKED = `main:has(.facts :text("Round 2")) ${APPROVAL}`;
const OPENED = '#deliver:has(a[href$="/pull/7"])';
const UNSENT = "#deliver:has(#pr)";
const FIXES = { "The test is wrong": APPROVAL, "I will fix it": "#wait-paused", "Go on without the check": APPROVAL, "Back to the spec": "#wait-goal_file" };
const CARDS = [
  { card: "#wait-question", make: () => start("asks"), leads: { Guests: APPROVAL, All: APPROVAL, "Send my answer": APPROVAL, Reject: "#ended" } },
  { card: APPROVAL, make: () => start("works"), leads: { Approve: UNSENT, Return: REWORKED, Reject: "#ended" }, unread: ["Approve"] },
  { card: "#wait-failing_checks", make: () => start("fails"), leads: { "Back to the builder": APPROVAL, ...FIXES, Reject: "#ended" } },
  { card: "#wait-out_of_rounds", make: () => start("fails", 1), leads: { "One more round": APPROVAL, ...FIXES, "Finish incomplete": "#ended", Reject: "#ended" } },
  { card: "#wait-out_of_budget", make: () => start("dear"), leads: { "Add budget": APPROVAL, "Finish incomplete": "#ended" } },
  { card: "#wait-clash", make: () => start("clashes"), leads: { "Keep mine": APPROVAL, "Keep the agent's": APPROVAL, "Merge both": APPROVAL } },
  { card: "#wait-paused", make: () => after("fails", ["decide", "fix-by-hand"]), leads: { Continue: APPROVAL, Reject: "#ended" } },
  { card: "#wait-goal_file", make: () => after("fails", ["decide", "back-to-spec", "--comment", "No"]), leads: { Continue: APPROVAL, Reject: "#ended" } },
  { card: "#wait-step_failed", make: () => start("crashes"), leads: { "Try again": APPROVAL, Reject: "#ended" } },
  { card: "#wait-step_failed:has(+ #deliver #apply)", make: failedPullRequest, leads: { "Try again": OPENED, "Do not send it": UNSENT }, unread: ["Try again", "Do not send it"] },
  { card: "#wait-outward", make: () => after("browses", ["decide", "approve"], ["apply", "--pr"]), leads: { "Push and open it": OPENED, "Do not send it": UNSENT }, unread: ["Push and open it", "Do not send it"] },
  { card: "#interrupted", make: interrupted, leads: { Resume: APPROVAL } },
  { card: "#wait-sources_changed", make: changedSources, leads: { Continue: APPROVAL, Reject: "#ended" } },
  { card: "#deliver", make: () => after("works", ["decide", "approve"]), leads: { "Apply to work": '#deliver:has(h2:text-is("Applied"))', "Create PR": OPENED } },
];

async function open(run, card) {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(`${link.origin}/runs/${run}`);
  await page.locator(card).waitFor();
}

async function type(text) {
  await page.keyboard.press("Escape");
  await page.keyboard.press("c");
  await page.keyboard.insertText(text);
}

async function tabTo(control) {
  const target = await control.elementHandle();
  for (let tabs = 0; tabs < 80; tabs++) {
    const key = await target.evaluate((it) => {
      const position = document.activeElement.compareDocumentPosition(it);
      return position && (position & Node.DOCUMENT_POSITION_FOLLOWING ? "Tab" : "Shift+Tab");
    });
    if (!key) return;
    await page.keyboard.press(key);
  }
  assert.fail(`Tab does not reach ${control}`);
}

async function press(control) {
  await tabTo(control);
  await page.keyboard.press("Enter");
}

async function pressEach({ card, make, leads, unread = [] }, number) {
  for (const [index, [name, next]] of Object.entries(leads).entries()) {
    const run = await make();
    await open(run, card);
    if (index === 0) {
      const offered = await page.locator(card).locator("button:enabled:not([data-copy])").allInnerTexts();
      assert.deepEqual(offered, Object.keys(leads));
      await look(`card-${number}`);
      await page.setViewportSize({ width: 390, height: 800 });
    }
    const takesComment = (await comment.count()) > 0;
    const isRead = next !== "#ended" && !unread.includes(name);
    if (takesComment) {
      const label = await page.locator("label:has(#comment) small").innerText();
      assert.equal(!new RegExp(`^No agent reads|With [^.]*${name}[^.]*no agent reads`).test(label), isRead, `${name}: ${label}`);
      await type(COMMENT);
    }
    await press(button(name, page.locator(card)));
    await page.locator(next).waitFor();
    if (["#wait-paused", "#wait-goal_file"].includes(next)) accord("resume", run);
    if (!takesComment) continue;
    assert.equal(prompts(run).includes(COMMENT), isRead, `${card}, ${name}`);
    await page.locator("#timeline").getByText(COMMENT).first().waitFor();
    await page.locator("#unsent").waitFor({ state: "hidden" });
  }
}

async function stopsARunningStep() {
  const { ended, agent, run } = await hanging();
  await open(run, "#working");
  await press(button("Stop now"));
  await page.locator("#wait-paused").waitFor();
  assert.deepEqual(await ended, [3, null]);
  assert.ok(!fs.existsSync(`/proc/${agent}`));
  await press(button("Copy", page.locator("#wait-paused")));
  await shows("Copied");
  await press(button("Continue"));
  await shows("≥ $0.10");
}

// A draft stays with its question, through a refusal, a reload and an answer from elsewhere.
async function keepsADraftWithItsQuestion() {
  const run = start("asks");
  await open(run, "#wait-question");
  await press(button("Send my answer"));
  await shows("Say what the agent needs to know");
  await page.keyboard.type("Only staff");
  accord("answer", run, "Guests");
  await shows("For how long?");
  await page.getByText("Say what the agent needs to know").waitFor({ state: "hidden" });
  for (const isReloaded of [false, true]) {
    if (isReloaded) await page.reload();
    await page.locator("#unsent").getByText("Only staff").waitFor();
    assert.equal(await comment.inputValue(), "");
  }
  await look("unsent");
  await press(button("Copy", page.locator("#unsent")));
  await shows("Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "Only staff");
  await press(button("Discard"));
  await page.locator("#unsent").waitFor({ state: "hidden" });
}

async function showsAllOfALongChange() {
  await open(start("long"), APPROVAL);
  await shows("x the end");
  await look("long");
  await press(page.getByRole("link", { name: "Open all of this file's changes" }));
  await shows("+1599");
}

async function keepsADraftThroughARestart() {
  const run = start("works");
  await open(run, APPROVAL);
  await type(COMMENT);
  server.kill();
  await shows("accord ui does not answer");
  const again = await serve();
  await shows("accord ui was started again");
  await press(button("Return"));
  await shows("This was not sent");
  await page.reload();
  await page.locator("#unsent").getByText(COMMENT).waitFor();
  await (await context.newPage()).goto(again.link.href);
  await page.bringToFront();
  await page.waitForFunction((text) => document.getElementById("comment")?.value === text, COMMENT);
  await press(button("Return"));
  await page.locator(REWORKED).waitFor();
  assert.ok(prompts(run).includes(COMMENT));
}

async function keepsADraftOnASpecThatIsDecidedElsewhere() {
  accord("new", "Plain", "--criterion", "It is plain.");
  accord("spec", "submit", "plain");
  await page.goto(`${link.origin}/specs/plain`);
  await comment.waitFor();
  await type(COMMENT);
  accord("spec", "approve", "plain");
  await page.locator("#unsent").getByText(COMMENT).waitFor();
}

// With an approver and no key, the spec's page offers commands in place of buttons.
async function putsTheCommentInACommand() {
  const sh = (line) => spawnSync("sh", ["-ec", line], { encoding: "utf8" }).stdout;
  sh(`git stash -qu; git switch -q main; ssh-keygen -qt ed25519 -N '' -f ~/lead
    printf '[[approvers]]\\nname = "lead"\\nkey = "%s"\\n' "$(cat ~/lead.pub)" >>accord.toml
    git commit -qam Lead; git push -q origin main; git switch -qc signed; accord new Signed --criterion 'It signs.'; accord spec submit signed`);
  await page.goto(`${link.origin}/specs/signed`);
  await comment.waitFor();
  const said = "-It's `not` $HOME\nat all";
  await type(said);
  sh((await page.locator("[data-command*=return] code").textContent()).replace("FILE", "~/lead"));
  assert.ok(JSON.stringify(accord("spec", "log", "signed")).includes(JSON.stringify(said)));
}

await check(async () => {
  page.on("dialog", (dialog) => dialog.accept());
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(link.href);
  await stopsARunningStep();
  await keepsADraftWithItsQuestion();
  await showsAllOfALongChange();
  for (const [number, card] of CARDS.entries()) await pressEach(card, number);
  await keepsADraftThroughARestart();
  await keepsADraftOnASpecThatIsDecidedElsewhere();
  await putsTheCommentInACommand();
});
