package darn;

import java.util.HashMap;
import java.util.Map;

/** Finds tests that hang by looking at stacks, which needs nothing from the test framework. */
final class HangWatch implements Runnable {
  private static final long POLL_MILLIS = 100;
  /** Maven tells of a test's end only with its class's, so only a slow test's start is told. */
  private static final int LOOKS_UNTIL_SLOW = 20;
  private static final int MAX_ATTEMPTS_TO_STOP = 30;

  /** A thread's stay in one test. */
  private static final class Stay {
    final String id;
    final long cpuAtStart;
    final long startedAt = System.nanoTime();
    int attemptsToStop;
    int looks;

    Stay(String id, Thread thread) {
      this.id = id;
      cpuAtStart = CpuMeter.nanos(thread);
    }
  }

  private final Agent agent;
  private final Limits limits;
  private final boolean canStop;
  private Map<Thread, Stay> stays = new HashMap<>();

  HangWatch(Agent agent, Limits limits, boolean canStop) {
    this.agent = agent;
    this.limits = limits;
    this.canStop = canStop;
  }

  @Override
  public void run() {
    try {
      while (true) {
        Thread.sleep(POLL_MILLIS);
        Map<Thread, Stay> before = stays;
        stays = new HashMap<>();
        Thread.getAllStackTraces().forEach((thread, frames) -> look(thread, frames, before.get(thread)));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void look(Thread thread, StackTraceElement[] frames, Stay before) {
    String id = testIn(frames);
    if (id == null) {
      return;
    }
    Stay stay = before != null && before.id.equals(id) ? before : new Stay(id, thread);
    stays.put(thread, stay);
    if (++stay.looks == LOOKS_UNTIL_SLOW) {
      agent.record("slow", id);
    }
    if (!limits.exceeded(id, (CpuMeter.nanos(thread) - stay.cpuAtStart) / 1000, (System.nanoTime() - stay.startedAt) / 1000)) {
      return;
    }
    if (canStop && stay.attemptsToStop++ < MAX_ATTEMPTS_TO_STOP) {
      Hooks.stopOnce(thread);
      return;
    }
    StringBuilder message = new StringBuilder("timed out\n");
    Traces.append(message, frames);
    agent.record("hang", id, message);
    Runtime.getRuntime().halt(1);
  }

  /** Returns the innermost method that JUnit has called by reflection, or null. */
  private static String testIn(StackTraceElement[] frames) {
    for (int i = 0; i < frames.length; i++) {
      int caller = i + 1;
      while (caller < frames.length && isReflection(frames[caller].getClassName())) {
        caller++;
      }
      if (caller > i + 1 && caller < frames.length && isJUnit(frames[caller].getClassName())) {
        return frames[i].getClassName() + "#" + frames[i].getMethodName();
      }
    }
    return null;
  }

  private static boolean isReflection(String name) {
    return name.startsWith("jdk.internal.reflect.") || name.startsWith("java.lang.reflect.") || name.startsWith("java.lang.invoke.");
  }

  private static boolean isJUnit(String name) {
    return name.startsWith("org.junit.") || name.startsWith("junit.framework.");
  }
}
