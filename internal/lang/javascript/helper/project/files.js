// What the helpers need to know about the project's files.
"use strict";

const { statSync } = require("node:fs");

/**
 * Reports whether a file is the project's own, and no library's.
 * @param {string} root
 * @param {string} file
 */
function isOwn(root, file) {
  return file.startsWith(root + "/") && !file.includes("/node_modules/", root.length);
}

/**
 * Returns a value that changes when the file does.
 * @param {string} file
 */
function stampOf(file) {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.mtimeMs} ${stats?.size}`;
}

module.exports = { isOwn, stampOf };
