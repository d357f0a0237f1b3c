package darn;

import java.util.List;

/** Stack traces without the frames of the machinery that called the test. */
final class Traces {
  private static final int MAX_FRAMES = 40;
  private static final int MAX_CAUSES = 8;
  private static final List<String> MACHINERY =
      List.of("darn.", "org.junit.", "junit.", "jdk.internal.reflect.", "java.lang.reflect.", "java.lang.Thread",
          "org.apache.maven.surefire.", "org.gradle.", "worker.org.gradle.");

  private Traces() {}

  static String format(Throwable thrown) {
    StringBuilder text = new StringBuilder();
    for (int depth = 0; thrown != null && depth < MAX_CAUSES; depth++, thrown = thrown.getCause()) {
      text.append(depth == 0 ? "" : "Caused by: ").append(thrown).append('\n');
      append(text, thrown.getStackTrace());
    }
    return text.toString();
  }

  static void append(StringBuilder text, StackTraceElement[] frames) {
    int left = MAX_FRAMES;
    for (int i = 0; i < frames.length && left > 0; i++) {
      if (MACHINERY.stream().noneMatch(frames[i].getClassName()::startsWith)) {
        text.append("\tat ").append(frames[i]).append('\n');
        left--;
      }
    }
  }
}
