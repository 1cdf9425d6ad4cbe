#!/usr/bin/env node
// Starts the binary from the package for this platform. To a host, `npx mcpcli tap` must act as the server itself would.
"use strict";

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;
const { isatty } = require("node:tty");

const IS_WINDOWS = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const SIGNALS = IS_WINDOWS ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"];
/** The exit code of mcpcli for a command that did not start, so that nothing was sent. */
const NOT_STARTED = 2;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(NOT_STARTED);
}

/** @returns {string} */
function findBinary() {
  const name = `@mcpcli/cli-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/${IS_WINDOWS ? "mcpcli.exe" : "mcpcli"}`);
  } catch {
    return fail(`${name}, which holds the binary, is not installed\nhint: install it beside mcpcli, and do not omit optional dependencies`);
  }
}

/**
 * A terminal sends the signal of a key to the child too, and a second Ctrl-C would cut its clean-up short.
 * @param {NodeJS.Signals} signal
 * @returns {boolean}
 */
function reachesChildAnyway(signal) {
  const isFromKey = signal === "SIGINT" || signal === "SIGQUIT";
  return IS_WINDOWS || (isFromKey && [0, 1, 2].some(isatty));
}

/**
 * @param {string} binary
 * @param {string[]} words
 */
function runAsChild(binary, words) {
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    if (!reachesChildAnyway(signal)) {
      child.kill(signal);
    }
  };
  for (const signal of SIGNALS) {
    process.on(signal, forward);
  }

  const child = spawn(binary, words, { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
  child.on("exit", (status, signal) => {
    if (signal === null) {
      process.exit(status);
    }
    process.off(signal, forward);
    // This is the shell's code for the signal, in case Node.js ignores it, as it does SIGPIPE.
    process.exitCode = 128 + signals[signal];
    process.kill(process.pid, signal);
  });
}

runAsChild(findBinary(), process.argv.slice(2));
