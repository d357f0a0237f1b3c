// Keeps Mocha alive once it has read its options. Each run is a new instance with the same ones.
"use strict";

/** @type {any} */
const Module = require("node:module");
const record = require("./record.js");

const loadModule = Module._load;
Module._load = function (/** @type {unknown[]} */ ...args) {
  const loaded = loadModule.apply(this, args);
  if (typeof loaded === "function" && loaded.name === "Mocha" && loaded.prototype.run && !loaded.prototype.run.original) takeOver(loaded);
  return loaded;
};

/** @param {any} Mocha */
function takeOver(Mocha) {
  const original = Mocha.prototype.run;
  Mocha.prototype.loadFilesAsync = async () => {};
  Mocha.prototype.run = async function () {
    await this.runGlobalSetup?.();
    await serve(Mocha, this);
  };
  Mocha.prototype.run.original = original;
}

/**
 * @param {any} Mocha
 * @param {any} first the instance that the command line made
 */
function serve(Mocha, first) {
  const modules = require("./modules.js");
  /** @type {string[]} */
  const files = first.files.map((/** @type {string} */ file) => require("node:fs").realpathSync(file));
  /** The files that every run needs: those with root hooks, or without tests. @type {Set<string> | undefined} */
  let shared;

  /** @param {string[]} chosen */
  async function load(chosen) {
    const mocha = new Mocha({ ...first.options, enableGlobalSetup: false, enableGlobalTeardown: false });
    const { suite } = mocha;
    const rootHooks = () => suite._beforeAll.length + suite._beforeEach.length + suite._afterAll.length + suite._afterEach.length;
    const declared = () => suite.suites.length + suite.tests.length;
    const needed = new Set();
    for (const hook of ["beforeAll", "beforeEach", "afterEach", "afterAll"]) suite.on(hook, modules.noteHook);
    modules.forget();
    for (const file of chosen) {
      const [hooksBefore, declaredBefore] = [rootHooks(), declared()];
      suite.emit("pre-require", globalThis, file, mocha);
      suite.emit("require", await modules.loadFile(file), file, mocha);
      suite.emit("post-require", globalThis, file, mocha);
      if (rootHooks() > hooksBefore || declared() === declaredBefore) needed.add(file);
    }
    shared ??= needed;
    return mocha;
  }

  /** @param {string} file */
  async function run(file) {
    record.load(file);
    try {
      const mocha = await load(files.filter((other) => other === file || !shared || shared.has(other)));
      /** @type {any} */
      let runner;
      await new Promise((resolve) => (runner = Mocha.prototype.run.original.call(mocha, resolve)));
      runner.dispose?.();
    } catch (error) {
      record.broken(file, error);
    }
  }

  return require("./serve.js")(modules.runner(run, { has: (file) => files.includes(file) }));
}
