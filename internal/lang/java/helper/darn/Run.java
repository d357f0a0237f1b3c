package darn;

import java.io.IOException;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.Properties;
import java.util.TimeZone;

/** One supervised run of instrumented code, on a thread of its own. */
final class Run {
  /** The code to run. */
  interface Body {
    void run() throws Throwable;
  }

  /** Says, now and then, whether the run can no longer pass. */
  interface Referee {
    boolean doomed() throws IOException;
  }

  private static final long POLL_MILLIS = 2;
  /** Half as much again as the default, because frames are larger without the optimising compiler. */
  private static final long STACK_BYTES = 3 << 19;
  /**
   * The first use of streams, regular expressions or formats loads many classes, which the baseline
   * may not have paid for. A run gets this much more time for each.
   */
  private static final long MICROS_PER_CLASS = 1000;
  private static final long MAX_CLASSES = 2000;
  private static final ClassLoadingMXBean CLASSES = ManagementFactory.getClassLoadingMXBean();
  private static final long UNWIND_MICROS = 1_000_000;
  private static final long UNWIND_WALL_NANOS = 1_500_000_000L;
  private static final int MAX_IDLE_THREADS = 200;

  private static final ThreadGroup GROUP = new ThreadGroup("main") {
    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
      if (!Hooks.stopped) {
        System.err.print("Exception in thread \"" + thread.getName() + "\" " + Traces.format(thrown));
      }
    }
  };
  private static final Properties PROPERTIES = (Properties) System.getProperties().clone();
  private static final Locale LOCALE = Locale.getDefault();
  private static final TimeZone ZONE = TimeZone.getDefault();

  boolean timedOut;
  long micros;
  /** Whether threads are left that cannot be stopped, so that this process must be replaced. */
  boolean tainted;
  private volatile boolean threw;
  private Integer exitStatus;

  /** Takes back the JVM-wide settings that earlier runs may have changed. */
  static void restoreSettings() {
    System.setProperties((Properties) PROPERTIES.clone());
    Locale.setDefault(LOCALE);
    TimeZone.setDefault(ZONE);
    Thread.setDefaultUncaughtExceptionHandler(null);
  }

  /**
   * Runs body within a budget of CPU microseconds, of which zero means any. With a referee it is a
   * whole program, which lasts until its last thread that is no daemon has ended.
   */
  Run(Body body, ClassLoader loader, long budget, Referee referee) throws IOException, InterruptedException {
    Hooks.stopped = false;
    Hooks.exitStatus = null;
    long loadedBefore = CLASSES.getTotalLoadedClassCount();
    CpuMeter meter = new CpuMeter(GROUP);
    Thread main = new Thread(GROUP, () -> {
      try {
        body.run();
      } catch (Throwable thrown) {
        threw = !Hooks.stopped;
        GROUP.uncaughtException(Thread.currentThread(), thrown);
      }
      meter.micros();
    }, "main", STACK_BYTES);
    main.setContextClassLoader(loader);
    main.start();

    for (Thread awaited = main; awaited != null && !Hooks.stopped && !timedOut; ) {
      awaited.join(POLL_MILLIS);
      if (!awaited.isAlive()) {
        awaited = referee == null ? null : keepsProgramAlive(loader);
      } else if (referee != null && referee.doomed()) {
        break;
      }
      long loading = Math.min(CLASSES.getTotalLoadedClassCount() - loadedBefore, MAX_CLASSES) * MICROS_PER_CLASS;
      timedOut = awaited != null && budget > 0 && meter.micros() > budget + loading;
    }
    Hooks.console.seal();
    Hooks.stopped = true;
    exitStatus = Hooks.exitStatus;
    micros = meter.micros();
    tainted = !unwind(main, meter);
    dropEmptyGroups();
  }

  /** Whether the code called exit. */
  boolean exited() {
    return exitStatus != null;
  }

  /** The status with which a process would have ended. */
  int status() {
    return exited() ? exitStatus & 0xff : threw ? 1 : 0;
  }

  private static Thread keepsProgramAlive(ClassLoader loader) {
    for (Thread thread : CpuMeter.threads(GROUP)) {
      if (!thread.isDaemon() && thread.getContextClassLoader() == loader) {
        return thread;
      }
    }
    return null;
  }

  /** Waits until nothing runs any more. Idle threads, such as those of a pool, may stay. */
  private boolean unwind(Thread main, CpuMeter meter) throws InterruptedException {
    long started = System.nanoTime();
    while (true) {
      Thread[] threads = CpuMeter.threads(GROUP);
      Thread busy = main.isAlive() ? main : null;
      for (Thread thread : threads) {
        if (thread.getState() == Thread.State.RUNNABLE) {
          busy = thread;
        }
      }
      if (busy == null) {
        return threads.length <= MAX_IDLE_THREADS;
      }
      if (meter.micros() > micros + UNWIND_MICROS || System.nanoTime() - started > UNWIND_WALL_NANOS) {
        return false;
      }
      busy.interrupt();
      busy.join(POLL_MILLIS);
    }
  }

  /** Before JDK 19 a group lives until it is destroyed, and JUnit makes one for each test with a time-out. */
  private static void dropEmptyGroups() {
    ThreadGroup[] groups = new ThreadGroup[16];
    for (int i = Runtime.version().feature() < 19 ? GROUP.enumerate(groups, false) : 0; i-- > 0; ) {
      try {
        ThreadGroup.class.getMethod("destroy").invoke(groups[i]);
      } catch (ReflectiveOperationException stillInUse) {
        // A later run destroys it.
      }
    }
  }
}
