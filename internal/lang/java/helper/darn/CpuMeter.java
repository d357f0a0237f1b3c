package darn;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/** The CPU time of a group of threads, without that of the JIT compiler and the collector. */
final class CpuMeter {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final ThreadGroup group;
  /** A thread's clock goes with it, so its last reading is kept. */
  private final Map<Thread, Long> readings = new IdentityHashMap<>();
  private long total;

  CpuMeter(ThreadGroup group) {
    this.group = group;
    micros();
    total = 0;
  }

  static Thread[] threads(ThreadGroup group) {
    Thread[] threads = new Thread[group.activeCount() + 8];
    return Arrays.copyOf(threads, group.enumerate(threads));
  }

  /** Returns a thread's CPU time, or -1 if it has ended. */
  @SuppressWarnings("deprecation") // The successor of getId needs JDK 19.
  static long nanos(Thread thread) {
    return THREADS.getThreadCpuTime(thread.getId());
  }

  /** Returns the microseconds used since this meter was made. */
  synchronized long micros() {
    for (Thread thread : threads(group)) {
      long now = nanos(thread);
      if (now >= 0) {
        Long before = readings.put(thread, now);
        total += now - (before == null ? 0 : before);
      }
    }
    return total / 1000;
  }
}
