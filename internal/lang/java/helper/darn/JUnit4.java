package darn;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** JUnit 4, which also runs the tests of JUnit 3. */
final class JUnit4 implements Framework {
  @Override
  public List<String> tests(Class<?> type) {
    Set<String> ids = new LinkedHashSet<>();
    if (isTestClass(type)) {
      collect(Request.aClass(type).getRunner().getDescription(), type, ids);
    }
    // A suite's members are run as classes of their own.
    ids.removeIf(id -> !id.startsWith(type.getName() + "#") && !id.startsWith(type.getName() + "$"));
    return new ArrayList<>(ids);
  }

  private static boolean isTestClass(Class<?> type) {
    if (Modifier.isAbstract(type.getModifiers())) {
      return false;
    }
    boolean legacy = junit.framework.TestCase.class.isAssignableFrom(type);
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.isAnnotationPresent(Test.class) || legacy && method.getName().startsWith("test")) {
          return true;
        }
      }
    }
    return type.isAnnotationPresent(RunWith.class);
  }

  private static void collect(Description description, Class<?> type, Set<String> ids) {
    if (description.getMethodName() != null && description.isTest()) {
      ids.add(id(description, type));
    }
    for (Description child : description.getChildren()) {
      collect(child, type, ids);
    }
  }

  private static String id(Description test, Class<?> type) {
    String method = test.getMethodName();
    if (method.equals("initializationError")) {
      return Framework.setupId(type.getName());
    }
    int parameters = method.indexOf('[');
    return test.getClassName() + "#" + (parameters > 0 ? method.substring(0, parameters) : method);
  }

  @Override
  public void run(Class<?> type, Collection<String> ids, Listener listener) {
    Runner runner = Request.aClass(type).getRunner();
    try {
      new Filter() {
        @Override
        public boolean shouldRun(Description description) {
          Set<String> inside = new LinkedHashSet<>();
          collect(description, type, inside);
          return inside.stream().anyMatch(ids::contains);
        }

        @Override
        public String describe() {
          return ids.toString();
        }
      }.apply(runner);
    } catch (NoTestsRemainException e) {
      return;
    }
    RunNotifier notifier = new RunNotifier();
    notifier.addListener(new Relay(type, ids, listener));
    runner.run(notifier);
  }

  private static final class Relay extends RunListener {
    private final Class<?> type;
    private final Collection<String> ids;
    private final Listener listener;
    private boolean running;
    private boolean skipped;
    private Throwable thrown;

    Relay(Class<?> type, Collection<String> ids, Listener listener) {
      this.type = type;
      this.ids = ids;
      this.listener = listener;
    }

    @Override
    public void testStarted(Description test) {
      running = true;
      listener.started(test.getMethodName() == null ? Framework.setupId(type.getName()) : id(test, type));
    }

    @Override
    public void testFailure(Failure failure) {
      thrown = thrown == null ? failure.getException() : thrown;
      if (!running) {
        testFinished(failure.getDescription());
      }
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
      skipped = true;
      if (!running) {
        testFinished(failure.getDescription());
      }
    }

    @Override
    public void testIgnored(Description test) {
      skipped = true;
      testFinished(test);
    }

    @Override
    public void testFinished(Description test) {
      String own = test.getMethodName() == null ? null : id(test, type);
      boolean wholeClass = own == null || own.equals(Framework.setupId(type.getName()));
      for (String id : wholeClass ? ids : List.of(own)) {
        // A suite of JUnit 3 may ignore the filter.
        if (ids.contains(id)) {
          listener.finished(id, skipped, thrown);
        }
      }
      running = false;
      skipped = false;
      thrown = null;
    }
  }
}
