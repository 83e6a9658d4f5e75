#!/usr/bin/env node
// Starts the accord that npm installed for this system. Each system has a package of its own.
"use strict";

const { spawn } = require("node:child_process");
const { optionalDependencies } = require("./package.json");

const system = `${process.platform}-${process.arch}`;
const file = process.platform === "win32" ? "accord.exe" : "accord";

/** @type {(message: string, help: string) => never} */
function fail(message, help) {
  console.error(`error: ${message}\nhelp: ${help}`);
  process.exit(2);
}

/** @type {() => string} */
function findProgram() {
  const names = Object.keys(optionalDependencies).filter((name) => name.includes(`/${system}`));
  if (names.length === 0) {
    fail(`accord has no package for ${system}`, "build it from its source with cargo");
  }
  // Some package managers install both kinds for Linux. The one for musl runs on either.
  for (const name of names.sort().reverse()) {
    try {
      return require.resolve(`${name}/bin/${file}`);
    } catch {
      continue;
    }
  }
  return fail(
    `the package of accord for ${system} is not installed`,
    "delete node_modules, and install again without --omit=optional",
  );
}

const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot start ${program}: ${error.message}`, "install it again"));

// accord cleans up when it is stopped, so this waits for it. Windows sends Ctrl-C to it by itself.
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) {
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("exit", (code, signal) => {
  process.exitCode = code ?? 2;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
