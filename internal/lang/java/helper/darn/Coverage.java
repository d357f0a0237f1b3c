package darn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The lines that instrumented classes have run. */
final class Coverage {
  private static final List<String> paths = new ArrayList<>();
  private static final boolean[][] hits = new boolean[1 << 16][];

  private Coverage() {}

  /** Returns the number under which a class of the given source file reports its lines. */
  static synchronized int register(String path, int lastLine) {
    hits[paths.size()] = new boolean[lastLine + 1];
    paths.add(path);
    return paths.size() - 1;
  }

  static void hit(int probe, int line) {
    hits[probe][line] = true;
  }

  /** Returns a row "line line ...\tpath" for each class that has run since the last call. */
  static synchronized String drain() {
    StringBuilder rows = new StringBuilder();
    for (int probe = 0; probe < paths.size(); probe++) {
      int before = rows.length();
      for (int line = 0; line < hits[probe].length; line++) {
        if (hits[probe][line]) {
          rows.append(line).append(' ');
        }
      }
      if (rows.length() > before) {
        rows.append('\t').append(paths.get(probe)).append('\n');
        Arrays.fill(hits[probe], false);
      }
    }
    return rows.toString();
  }
}
