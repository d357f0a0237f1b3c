package darn;

/** How one test ended, in the words of darn's lang.Outcome: the first failure among its invocations. */
final class Verdict implements Framework.Listener {
  /** Empty while nothing has run. */
  String outcome = "";
  String message = "";
  String expected = "";
  String actual = "";
  private final boolean detailed;

  Verdict(boolean detailed) {
    this.detailed = detailed;
  }

  boolean failed() {
    return !outcome.isEmpty() && !outcome.equals("pass") && !outcome.equals("skip");
  }

  @Override
  public void finished(String id, boolean skipped, Throwable thrown) {
    if (failed()) {
      return;
    }
    if (thrown == null) {
      outcome = skipped && !outcome.equals("pass") ? "skip" : "pass";
      return;
    }
    // The timers of JUnit 4 and 5 both word it so.
    boolean late = String.valueOf(thrown.getMessage()).contains(" timed out after ");
    outcome = late ? "timeout" : thrown instanceof AssertionError ? "fail" : "error";
    if (detailed) {
      message = Traces.format(thrown);
      expected = compared(thrown, "getExpected");
      actual = compared(thrown, "getActual");
    }
  }

  /** Returns one side of JUnit 4's ComparisonFailure, whose message cuts long strings short. */
  private static String compared(Throwable thrown, String getter) {
    try {
      Object side = thrown.getClass().getMethod(getter).invoke(thrown);
      return side instanceof String ? (String) side : "";
    } catch (ReflectiveOperationException notAComparison) {
      return "";
    }
  }

  void override(String newOutcome, String newMessage) {
    outcome = newOutcome;
    message = newMessage;
    expected = "";
    actual = "";
  }
}
