package darn;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The JUnit Platform, with whatever engines the project has. */
final class JUnit5 implements Framework {
  private final Launcher launcher = LauncherFactory.create();

  @Override
  public List<String> tests(Class<?> type) {
    TestPlan plan = launcher.discover(LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(type)).build());
    Set<String> ids = new LinkedHashSet<>();
    for (TestIdentifier root : plan.getRoots()) {
      for (TestIdentifier test : plan.getDescendants(root)) {
        test.getSource().filter(MethodSource.class::isInstance).map(MethodSource.class::cast)
            .ifPresent(method -> ids.add(method.getClassName() + "#" + method.getMethodName()));
      }
    }
    return new ArrayList<>(ids);
  }

  /** Runs the tests one by one, so that whatever happens in a run is known to belong to its test. */
  @Override
  public void run(Class<?> type, Collection<String> ids, Listener listener) {
    for (String id : ids) {
      String[] parts = id.split("#", 2);
      Class<?> owner;
      try {
        owner = Class.forName(parts[0], false, type.getClassLoader());
      } catch (ClassNotFoundException e) {
        continue;
      }
      LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
          .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
      for (Method method : ReflectionSupport.findMethods(owner, m -> m.getName().equals(parts[1]), HierarchyTraversalMode.TOP_DOWN)) {
        request.selectors(DiscoverySelectors.selectMethod(owner, method));
      }
      listener.started(id);
      launcher.execute(request.build(), new TestExecutionListener() {
        @Override
        public void executionSkipped(TestIdentifier test, String reason) {
          listener.finished(id, true, null);
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
          boolean aborted = result.getStatus() == TestExecutionResult.Status.ABORTED;
          if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            listener.finished(id, false, result.getThrowable().orElseGet(AssertionError::new));
          } else if (test.isTest() || aborted) {
            listener.finished(id, aborted, null);
          }
        }
      });
    }
  }
}
