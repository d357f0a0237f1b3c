package darn;

import java.io.FileDescriptor;
import java.io.IOException;

/** What instrumented code calls. */
public final class Hooks {
  /** Unwinds a thread whose run is over. Catching it does not help: the next step throws it again. */
  static final class Stop extends Error {
    private static final long serialVersionUID = 1;

    Stop(boolean withTrace) {
      super("timed out", null, false, withTrace);
    }
  }

  private static final Stop STOP = new Stop(false);

  static volatile boolean stopped;
  /** The status given to exit, or null. */
  static volatile Integer exitStatus;
  static volatile Console console;
  /** The only thread that stopped applies to, or null for all. */
  private static volatile Thread victim;

  private Hooks() {}

  /** Runs at the start of each method and before each backward jump. */
  public static void step() {
    if (stopped) {
      stop();
    }
  }

  private static void stop() {
    if (victim == null) {
      throw STOP;
    }
    if (victim == Thread.currentThread()) {
      stopped = false;
      throw new Stop(true);
    }
  }

  /** Makes one thread throw at its next step, and lets it go on afterwards. */
  static void stopOnce(Thread thread) {
    victim = thread;
    if (thread.getState() != Thread.State.RUNNABLE) {
      thread.interrupt();
    } else {
      stopped = true;
    }
  }

  /** Runs at the start of each line, when coverage is wanted. */
  public static void line(int probe, int line) {
    Coverage.hit(probe & 0xffff, line & 0xffff);
  }

  /** Stands in for System.exit. */
  public static void exit(int status) {
    if (!stopped) {
      console.seal();
      exitStatus = status;
      stopped = true;
    }
    throw STOP;
  }

  /** Stands in for Runtime.exit and Runtime.halt. */
  public static void exit(Runtime unused, int status) {
    exit(status);
  }

  /** Stands in for FileDescriptor.in, which is darn's pipe here. */
  public static FileDescriptor in() throws IOException {
    return console.inputDescriptor();
  }

  /** Stands in for FileDescriptor.out. */
  public static FileDescriptor out() throws IOException {
    return console.outputDescriptor();
  }
}
