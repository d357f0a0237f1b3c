// Keeps one comment on the pull request up to date, and suggests the patch on its lines.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const { GITHUB_API_URL, GITHUB_REPOSITORY, GITHUB_EVENT_PATH = "", INPUT_TOKEN, REPORTS } = process.env;
const pull = JSON.parse(readFileSync(GITHUB_EVENT_PATH, "utf8")).pull_request;
const repository = `/repos/${GITHUB_REPOSITORY}`;
const report = (/** @type {string} */ ending) => readFileSync(`${REPORTS}/darn.${ending}`, "utf8");

/** An invisible mark by which a later run finds what this one wrote. */
const mark = (/** @type {string} */ about) => `<!-- darn ${createHash("sha256").update(about).digest("hex").slice(0, 16)} -->`;

/** @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
async function api(method, path, body) {
  const response = await fetch(GITHUB_API_URL + path, {
    method,
    headers: { accept: "application/vnd.github+json", authorization: `Bearer ${INPUT_TOKEN}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status}`);
  return response.json();
}

/** Anyone can copy a mark, so the author counts too. @param {string} path @param {string} marked */
async function findOwn(path, marked) {
  // The workflow's own token has no user.
  const { login } = await api("GET", "/user").catch(() => ({}));
  for (let page = 1; ; page++) {
    /** @type {{id: number, body?: string, user?: {login: string, type: string}}[]} */
    const items = await api("GET", `${path}?per_page=100&page=${page}`);
    const own = items.find(({ body, user }) => body?.startsWith(marked) && (login ? user?.login === login : user?.type === "Bot"));
    if (own || items.length < 100) return own;
  }
}

async function comment() {
  // What tells this use of the action from the others on the same pull request.
  const use = ["GITHUB_WORKFLOW", "GITHUB_JOB", "MATRIX", "INPUT_PATH", "INPUT_TEST", "INPUT_ARGS"];
  const marked = mark(JSON.stringify(use.map((name) => process.env[name] ?? "")));
  const body = `${marked}\n\n${report("md")}`;
  const earlier = await findOwn(`${repository}/issues/${pull.number}/comments`, marked);
  if (earlier) {
    await api("PATCH", `${repository}/issues/comments/${earlier.id}`, { body });
  } else if (JSON.parse(report("json")).status !== "passing") {
    await api("POST", `${repository}/issues/${pull.number}/comments`, { body });
  }
}

/** Returns nothing for bytes that are not text, or a file with no line yet. @param {string} uri @param {any} replacement */
function suggestion(uri, { deletedRegion: { startLine, endLine, endColumn }, insertedContent: { text } }) {
  const line = endColumn === 1 ? endLine - 1 : endLine;
  if (text === undefined || line < startLine) return undefined;
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((/** @type {string} */ run) => run.length)) + 1);
  return {
    path: decodeURIComponent(uri.replace(/^\.\//, "")), line, side: "RIGHT",
    ...(line > startLine && { start_line: startLine, start_side: "RIGHT" }),
    body: `${fence}suggestion\n${text.replace(/(?<=[^\n])$/, "\n")}${fence}`,
  };
}

async function suggest() {
  /** @type {{artifactLocation: {uri: string}, replacements: object[]}[]} */
  const changes = JSON.parse(report("sarif")).runs[0].results?.[0]?.fixes?.[0].artifactChanges ?? [];
  const comments = changes.flatMap((change) => change.replacements.map((r) => suggestion(change.artifactLocation.uri, r)));
  // Half a patch was never tested. GitHub too takes a review whole or not at all.
  if (comments.length === 0 || comments.includes(undefined)) return;
  if (execFileSync("git", ["rev-parse", "HEAD"], { encoding: "utf8" }).trim() !== pull.head.sha) {
    throw new Error("the checkout is not the pull request's head, so its line numbers may differ");
  }
  const reviews = `${repository}/pulls/${pull.number}/reviews`;
  const marked = mark(JSON.stringify([pull.head.sha, comments]));
  if (await findOwn(reviews, marked)) return;
  const body = `${marked}\n\ndarn ran the tests with all of these suggestions together. Its comment has the evidence.`;
  await api("POST", reviews, { commit_id: pull.head.sha, event: "COMMENT", body, comments });
}

await comment().catch((error) => console.log(`::warning::darn could not comment: ${error.message}. A fork's token cannot write; the job's summary has the result.`));
await suggest().catch((error) => console.log(`::notice::darn made no suggestion: ${error.message}. Only lines in the pull request's diff can have one.`));
