// Wraps Jest's test framework as it is loaded. No option can add a listener
// without replacing one of the project's own settings.
"use strict";

/** @type {any} */
const Module = require("node:module");
const record = require("./record.js");

/** @typedef {import("./record.js").Test} Test */

const warm = record.pipes ? require("./jest-warm.js") : undefined;

const loadModule = Module._load;
Module._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...rest) {
  const loaded = loadModule.call(this, request, ...rest);
  if (/\/jest-circus\/(build\/)?runner\.js$/.test(request)) return wrap(loaded.default ?? loaded, listenToCircus);
  if (/\/jest-jasmine2\/build\/index\.js$/.test(request)) return wrap(loaded.default ?? loaded, listenToJasmine);
  if (/(^|\/)jest-runner(\/build\/index\.js)?$/.test(request)) (warm?.takeOver ?? reorder)(loaded.default ?? loaded);
  return loaded;
};

/**
 * Each file has an environment of its own, so their order changes no outcome.
 * @param {any} TestRunner
 */
function reorder({ prototype }) {
  const { runTests } = prototype;
  prototype.runTests = function (/** @type {{path: string}[]} */ tests, /** @type {unknown[]} */ ...rest) {
    return runTests.call(this, record.likelyFirst(tests, (test) => test.path), ...rest);
  };
}

/**
 * @param {(...args: any[]) => Promise<any>} framework
 * @param {(file: string, environment: any, runtime: any) => void} listen
 */
function wrap(framework, listen) {
  return async (/** @type {any[]} */ ...args) => {
    const [, , environment, runtime, file] = args;
    record.exposeHits(environment.global);
    listen(file, environment, runtime);
    const runFile = async () => {
      record.load(file);
      try {
        const result = await framework(...args);
        if (result.testExecError) record.broken(file, result.testExecError);
        return result;
      } catch (error) {
        record.broken(file, error);
        throw error;
      } finally {
        record.rest();
      }
    };
    return warm ? warm.keep(environment, runtime, runFile) : runFile();
  };
}

/**
 * @param {string} file
 * @param {any} environment
 * @param {any} runtime
 */
function listenToCircus(file, environment, runtime) {
  /** @type {WeakMap<object, Test>} */
  const tests = new WeakMap();

  /**
   * @param {any} block
   * @param {string[]} titles
   */
  function select(block, titles) {
    for (const child of new Set([...(block.tests ?? []), ...block.children])) {
      if (child.children) {
        select(child, [...titles, child.name]);
        continue;
      }
      const test = record.declare(file, [...titles, child.name]);
      tests.set(child, test);
      if (!record.wants(test)) child.mode = "skip";
    }
  }

  const own = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    const test = tests.get(event.test);
    if (event.name === "add_hook") warm?.noteHook(runtime);
    else if (event.name === "run_start") select(state.rootDescribeBlock, []);
    else if (test && event.name === "test_start") record.begin(test);
    else if (test && (event.name === "test_skip" || event.name === "test_todo")) record.skip(test);
    else if (test && event.name === "test_done") {
      const { errors } = event.test;
      const mayRetry = Boolean(environment.global[Symbol.for("RETRY_TIMES")]);
      if (errors.length === 0) record.pass(test);
      else record.fail(test, Array.isArray(errors[0]) ? (errors[0][0] ?? errors[0][1]) : errors[0], { mayRetry });
    }
    return own?.(event, state);
  };
}

/**
 * Jasmine is the framework of Jest before version 27.
 * @param {string} file
 * @param {any} environment
 * @param {any} runtime
 */
function listenToJasmine(file, environment, runtime) {
  /** @type {Map<string, Test>} */
  const tests = new Map();
  const named = (/** @type {any} */ spec) => {
    const test = tests.get(spec.id) ?? record.declare(file, [spec.fullName]);
    tests.set(spec.id, test);
    return test;
  };
  const reporter = {
    specStarted: (/** @type {any} */ spec) => record.begin(named(spec)),
    specDone(/** @type {any} */ spec) {
      const [failure] = spec.failedExpectations;
      if (spec.status === "passed") record.pass(named(spec));
      else if (spec.status === "failed") record.fail(named(spec), failure.error?.stack ? failure.error : failure);
      else record.skip(named(spec));
    },
  };
  const requireModule = runtime.requireModule;
  runtime.requireModule = function (/** @type {string} */ from, /** @type {unknown[]} */ ...rest) {
    if (from === file && rest.length === 0) {
      tests.clear();
      const jasmine = environment.global.jasmine.getEnv();
      const own = jasmine.specFilter;
      jasmine.specFilter = (/** @type {any} */ spec) => record.wants(named(spec.result)) && own(spec);
      jasmine.addReporter(reporter);
      for (const name of warm ? ["beforeAll", "beforeEach", "afterEach", "afterAll"] : []) {
        const add = jasmine[name];
        jasmine[name] = (/** @type {unknown[]} */ ...args) => (warm?.noteHook(runtime), add.apply(jasmine, args));
      }
    }
    return requireModule.call(this, from, ...rest);
  };
}
