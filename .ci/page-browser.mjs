// What the scripts of .ci/page share: `accord ui` in the current folder, and a browser that notes faults.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const { CHROMIUM, HOME, SHOTS } = process.env;

export async function serve() {
  const server = spawn("accord", ["ui", "--format", "json"], { stdio: ["ignore", "pipe", "ignore"] });
  process.on("exit", () => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  return { server, link: new URL(JSON.parse(line).url) };
}

export const { server, link } = await serve();
const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const browser = await chromium.launch({ executablePath: CHROMIUM, args });
export const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
export const page = await context.newPage();
page.setDefaultTimeout(60_000);
const faults = [];
context.on("weberror", (error) => faults.push(error.error().message));
page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
page.on("request", (request) => new URL(request.url()).origin === link.origin || faults.push(request.url()));

export const shows = (text) => page.getByText(text).locator("visible=true").first().waitFor();
export const hold = (on) => (on ? fs.writeFileSync(`${HOME}/hold`, "") : fs.rmSync(`${HOME}/hold`, { force: true }));

// Each page must fit a phone's width.
export async function look(name) {
  for (const [width, colorScheme] of [[390, "light"], [1280, "dark"], [1280, "light"]]) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${name} overflows at ${width}`);
    await page.evaluate(() => scrollTo(0, 0));
    if (!SHOTS) continue;
    // A picture is for readers, who have another home folder.
    await page.evaluate((home) => {
      const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replaceAll(home, "~");
    }, HOME);
    await page.screenshot({ path: `${SHOTS}/${name}-${width}-${colorScheme}.png`, fullPage: true });
  }
}

// Runs `steps`, which fail if any script on a page has thrown.
export async function check(steps) {
  try {
    await steps();
    assert.deepEqual(faults, []);
  } catch (error) {
    console.error(faults, await page.locator("body").innerText());
    throw error;
  } finally {
    hold(false);
    await browser.close();
  }
  process.exit();
}
