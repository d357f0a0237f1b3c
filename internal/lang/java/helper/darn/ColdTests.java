package darn;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Runs JUnit 4 classes as they are, with nothing instrumented. Its argument is a folder with a
 * request, to which it adds events. A test that hangs cannot be stopped, so it ends
 * the process, and darn starts another for the tests that are left.
 */
final class ColdTests implements Framework.Listener {
  private static final long POLL_MILLIS = 10;

  private final Wire wire;
  private final Framework framework = Framework.named("JUnit4");
  private final boolean failFast;
  private final List<String> classes;
  /** Empty for all tests. */
  private final Set<String> wanted;
  private final Set<String> done;
  private final Limits limits;
  private final ThreadGroup group = Thread.currentThread().getThreadGroup();

  /** The test that is to blame if the process hangs or ends now, or null. */
  private String current;
  private CpuMeter meter = new CpuMeter(group);
  private long startedAt;

  public static void main(String[] args) throws Exception {
    ColdTests tests = new ColdTests(new Wire(new FileInputStream(args[0] + "/request"), new FileOutputStream(args[0] + "/events")));
    Thread watchdog = new Thread(tests.group.getParent(), tests::watch);
    watchdog.setDaemon(true);
    watchdog.start();
    for (String className : tests.classes) {
      tests.runClass(className);
    }
    tests.end();
  }

  private ColdTests(Wire wire) throws IOException, ReflectiveOperationException {
    this.wire = wire;
    Wire.Message request = wire.read();
    failFast = Boolean.parseBoolean(request.text());
    classes = request.list();
    wanted = new HashSet<>(request.list());
    done = new HashSet<>(request.list());
    limits = new Limits(request);
  }

  private void runClass(String className) {
    String setup = Framework.setupId(className);
    if (done.contains(setup)) {
      return;
    }
    started(setup);
    try {
      Class<?> type = Class.forName(className, false, ClassLoader.getSystemClassLoader());
      List<String> ids = new ArrayList<>(framework.tests(type));
      ids.removeIf(id -> done.contains(id) || !wanted.isEmpty() && !wanted.contains(id));
      if (!ids.isEmpty()) {
        started(ids.get(0));
        framework.run(type, new HashSet<>(ids), this);
      }
    } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
      finished(setup, false, e);
    }
  }

  @Override
  public synchronized void started(String id) {
    send("start", id);
    current = id;
    meter = new CpuMeter(group);
    startedAt = System.nanoTime();
  }

  @Override
  public void finished(String id, boolean skipped, Throwable thrown) {
    Verdict verdict = new Verdict(true);
    verdict.finished(id, skipped, thrown);
    report(id, verdict);
  }

  private synchronized void report(String id, Verdict verdict) {
    send("done", id, verdict.outcome, id.equals(current) ? meter.micros() : 0, verdict.message, verdict.expected, verdict.actual);
    if (failFast && verdict.failed()) {
      end();
    }
    if (verdict.outcome.equals("timeout")) {
      Runtime.getRuntime().halt(1);
    }
  }

  private void watch() {
    try {
      while (true) {
        Thread.sleep(POLL_MILLIS);
        checkLimit();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void checkLimit() {
    if (current == null || !limits.exceeded(current, meter.micros(), (System.nanoTime() - startedAt) / 1000)) {
      return;
    }
    StringBuilder message = new StringBuilder("timed out\n");
    for (Thread thread : CpuMeter.threads(group)) {
      Traces.append(message, thread.getStackTrace());
    }
    Verdict verdict = new Verdict(true);
    verdict.override("timeout", message.toString());
    report(current, verdict);
  }

  private void end() {
    send("end");
    System.out.flush();
    Runtime.getRuntime().halt(0);
  }

  private void send(Object... event) {
    try {
      wire.write(event);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
