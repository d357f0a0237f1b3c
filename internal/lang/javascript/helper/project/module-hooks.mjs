// Node.js never unloads an ES module, so each run gets its own URLs for the project's.
import { fileURLToPath, pathToFileURL } from "node:url";
import { isOwn, stampOf } from "./files.js";

const RUN = /[?&]darn-run=\d+$/;

/** @type {{root: string, counters: Int32Array, standIns: Record<string, string>}} */
let settings;
/** @type {Map<string, any>} */
const resolved = new Map();
/** @type {Map<string, {result: object, stamp: string, build: number}>} */
const loaded = new Map();

/** @param {typeof settings} data */
export function initialize(data) {
  settings = data;
}

/**
 * @param {string} specifier
 * @param {any} context
 * @param {(specifier: string, context: any) => Promise<any>} next
 */
export async function resolve(specifier, context, next) {
  if (Object.hasOwn(settings.standIns, specifier)) return { url: pathToFileURL(settings.standIns[specifier]).href, shortCircuit: true };
  const parentURL = context.parentURL?.replace(RUN, "");
  const key = `${parentURL} ${specifier}`;
  const result = resolved.get(key) ?? (await next(specifier.replace(RUN, ""), { ...context, parentURL }));
  resolved.set(key, result);
  const own = result.url.startsWith("file:") && isOwn(settings.root, fileURLToPath(result.url));
  const mark = own ? `${result.url.includes("?") ? "&" : "?"}darn-run=${Atomics.load(settings.counters, 0)}` : "";
  return { ...result, url: result.url + mark, shortCircuit: true };
}

/**
 * @param {string} marked
 * @param {any} context
 * @param {(url: string, context: any) => Promise<any>} next
 */
export async function load(marked, context, next) {
  const url = marked.replace(RUN, "");
  if (url === marked) return next(url, context);
  const build = Atomics.load(settings.counters, 1);
  let known = loaded.get(url);
  const stamp = known?.build === build ? known.stamp : stampOf(fileURLToPath(url));
  if (known?.stamp !== stamp) {
    const { format, source } = await next(url, context);
    // A buffer would be handed over to the other thread, and lost.
    const text = source && typeof source !== "string" && format !== "wasm" ? new TextDecoder().decode(source) : source;
    known = { result: { format, source: text, shortCircuit: true }, stamp, build };
  }
  if (typeof (/** @type {any} */ (known.result).source ?? "") === "string") loaded.set(url, { ...known, build });
  return known.result;
}
