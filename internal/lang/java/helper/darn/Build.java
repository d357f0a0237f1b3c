package darn;

import java.util.Map;

/** What compiling a candidate gave: the classes that replace the baseline's, or errors. */
final class Build {
  final Map<String, Compiled> classes;
  /** Which of the variants in those classes is meant. */
  final int variant;
  /** The compiler's messages, empty on success. */
  final String errors;

  Build(Map<String, Compiled> classes, int variant, String errors) {
    this.classes = classes;
    this.variant = variant;
    this.errors = errors;
  }

  boolean ok() {
    return errors.isEmpty();
  }
}
