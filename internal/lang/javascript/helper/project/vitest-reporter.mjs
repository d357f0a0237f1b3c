// A Vitest reporter that only installs darn's runner class, for which the
// command line has no option.
import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";

export default class Installer {
  /** @param {{projects: {config: {runner?: string}}[]}} vitest */
  onInit(vitest) {
    const runners = createRequire(realpathSync(process.argv[1])).resolve("vitest/runners");
    process.env.DARN_VITEST_RUNNERS = pathToFileURL(runners).href;
    for (const project of vitest.projects) {
      project.config.runner = fileURLToPath(new URL("vitest-runner.mjs", import.meta.url));
    }
  }
}
