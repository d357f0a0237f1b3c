// Loads the project's modules anew for each run, for the runners that leave
// loading to Node.js. Libraries stay loaded, and nothing is transpiled twice.
"use strict";

const { readFileSync } = require("node:fs");
const { Session } = require("node:inspector");
/** @type {any} */
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { compileFunction } = require("node:vm");
const { isOwn, stampOf } = require("./files.js");
const { root } = require("./record.js");

const MODULE_SYNTAX = /import statement outside|Unexpected token 'export'|'import\.meta' outside|await is only valid/;
const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];

const ownModules = () => Object.keys(Module._cache).filter((file) => isOwn(root, file));
const pinned = new Set([...ownModules(), ...importedModules().filter((file) => isOwn(root, file))]);
/** The numbers of the run and of the build, for the thread of module-hooks.mjs. */
const counters = new Int32Array(new SharedArrayBuffer(8));
/** @type {Map<string, {stamp: string, source: string, body?: Function, require: object, paths: string[]}>} */
const compiled = new Map();
/** @type {Map<string, boolean>} */
const esModules = new Map();
/** The modules that were loading when a hook was added. @type {Set<string>} */
const addHooks = new Set();
let entry = "";

/** Lists the ES modules that are loaded. Node.js shows them only to a debugger, which is told of each as it starts. */
function importedModules() {
  /** @type {string[]} */
  const files = [];
  const session = new Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => {
    if (params.isModule && params.url.startsWith("file:")) files.push(fileURLToPath(params.url));
  });
  session.post("Debugger.enable");
  session.disconnect();
  return files;
}

const { _compile: compile, load } = Module.prototype;

// The source arrives here after every transpiler.
Module.prototype._compile = function (/** @type {string} */ source, /** @type {string} */ file, /** @type {unknown[]} */ ...rest) {
  if (!isOwn(root, file) || compiled.has(file)) return compile.call(this, source, file, ...rest);
  try {
    const body = compileFunction(source, PARAMETERS, { filename: file });
    // Only Node.js can give a function its import().
    const imports = /\bimport\s*\(/.test(source);
    compiled.set(file, { stamp: stampOf(file), source, body: imports ? undefined : body, require: Module.createRequire(file), paths: this.paths });
  } catch (error) {
    if (MODULE_SYNTAX.test(String(error)) && file === entry) {
      esModules.set(file, true);
      throw error;
    }
    // An ES module that is required stays loaded.
    if (MODULE_SYNTAX.test(String(error))) pinned.add(file);
  }
  return compile.call(this, source, file, ...rest);
};

Module.prototype.load = function (/** @type {string} */ file) {
  const known = compiled.get(file);
  if (!known) return load.call(this, file);
  Object.assign(this, { filename: file, paths: known.paths });
  const ownRequire = Object.assign((/** @type {string} */ id) => this.require(id), known.require);
  if (known.body) known.body.call(this.exports, this.exports, ownRequire, this, file, dirname(file));
  else compile.call(this, known.source, file);
  this.loaded = true;
};

/**
 * @param {string} folder
 * @returns {string | undefined}
 */
function packageType(folder) {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trim()).type;
  } catch {
    return folder === dirname(folder) ? undefined : packageType(dirname(folder));
  }
}

/** @param {string} file */
function isESModule(file) {
  if (!esModules.has(file)) esModules.set(file, /\.m[jt]s$/.test(file) || (!/\.c[jt]s$/.test(file) && packageType(dirname(file)) === "module"));
  return esModules.get(file);
}

/** @param {string} file */
async function loadFile(file) {
  entry = file;
  try {
    if (!isESModule(file)) return Module.createRequire(file)(file);
  } catch (error) {
    if (!isESModule(file)) throw error;
  }
  if (!Module.register) throw new Error("this version of Node.js cannot load ES modules anew");
  return import(pathToFileURL(file).href);
}

/**
 * Returns a runner for serve.js.
 * @param {(file: string) => Promise<unknown>} run
 * @param {{has?: (file: string) => boolean, standIns?: Record<string, string>}} options standIns are files that replace built-in modules
 * @returns {import("./serve.js").Runner}
 */
function runner(run, { has = () => true, standIns = {} } = {}) {
  Module.register?.(pathToFileURL(join(__dirname, "module-hooks.mjs")), { data: { root, counters, standIns } });
  const loadModule = Module._load;
  Module._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
    return loadModule.call(this, Object.hasOwn(standIns, request) ? standIns[request] : request, ...rest);
  };
  const realm = { global: globalThis, pinned, run };
  return {
    pinned,
    open: async (file) => (has(file) ? realm : undefined),
    refresh() {
      Atomics.add(counters, 1, 1);
      for (const [file, { stamp }] of compiled) if (stamp !== stampOf(file)) compiled.delete(file);
    },
  };
}

/** A library that adds a hook as it loads, as Testing Library does to clean up, must load in every run. */
function noteHook() {
  for (const [file, module] of Object.entries(Module._cache)) if (!module.loaded) addHooks.add(file);
}

/** Makes the next loads evaluate the project's modules again. */
function forget() {
  Atomics.add(counters, 0, 1);
  for (const file of [...ownModules(), ...addHooks]) if (!pinned.has(file)) delete Module._cache[file];
}

module.exports = { forget, loadFile, noteHook, runner };
