package darn;

import java.util.Collection;
import java.util.List;

/** A test framework. A test's id is "package.Class#method", and stands for all its parameters. */
interface Framework {
  /** Hears of each invocation of a test. */
  interface Listener {
    default void started(String id) {}

    /** Thrown is null for a test that passed or was skipped. */
    void finished(String id, boolean skipped, Throwable thrown);
  }

  /** Returns the tests of a class and of those nested in it, which are none if it is no test class. */
  List<String> tests(Class<?> type);

  /** Runs some of a class's tests. A failure around them, as in its set-up, is reported for each. */
  void run(Class<?> type, Collection<String> ids, Listener listener);

  /** Loads an adapter by name, since each compiles only with its framework. */
  static Framework named(String adapter) throws ReflectiveOperationException {
    return (Framework) Class.forName("darn." + adapter).getDeclaredConstructor().newInstance();
  }

  /** The id under which JUnit 4 reports a class whose tests cannot even be listed. */
  static String setupId(String className) {
    return className + "#initializationError";
  }
}
