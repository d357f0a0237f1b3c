package darn;

import java.io.EOFException;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The warm process. It answers each of darn's requests with one message; server.go describes them. */
final class Server {
  private static final int MAX_TEST_OUTPUT = 1 << 16;
  private static final long COMPILER_STACK_BYTES = 16 << 20;

  private final Wire wire = new Wire(new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
  private Path scratch;
  private Framework framework;
  private Workspace workspace;
  private Loader.Shared shared;
  private boolean cover;
  private Build build;
  /** The tests of one candidate share a loader, as they would share a process. */
  private Loader testLoader;

  public static void main(String[] args) {
    // javac recurses once for each operand of a long expression.
    new Thread(null, Server::serveToTheEnd, "darn", COMPILER_STACK_BYTES).start();
  }

  private static void serveToTheEnd() {
    try {
      new Server().serve();
    } catch (EOFException finished) {
      // The JVM writes its class archive, if asked to, on the way out.
      System.exit(0);
    } catch (Throwable thrown) {
      thrown.printStackTrace(new PrintStream(new FileOutputStream(FileDescriptor.err), true));
      Runtime.getRuntime().halt(1);
    }
  }

  private void serve() throws Exception {
    while (true) {
      Wire.Message request = wire.read();
      String verb = request.text();
      switch (verb) {
        case "open":
          open(request);
          break;
        case "load":
          workspace.load(request);
          wire.write("loaded");
          break;
        case "select":
          build = workspace.build((int) request.number());
          testLoader = null;
          wire.write("selected", build.errors);
          break;
        case "run":
          run(request);
          break;
        case "list":
          list(request);
          break;
        case "test":
          test(request);
          break;
        default:
          throw new IllegalArgumentException("unknown request " + verb);
      }
    }
  }

  private void open(Wire.Message request) throws IOException, ReflectiveOperationException {
    Path root = Path.of(request.text());
    scratch = Files.createTempDirectory(Path.of(request.text()), "java");
    String adapter = request.text();
    String encoding = request.text();
    boolean assertions = Boolean.parseBoolean(request.text());
    cover = Boolean.parseBoolean(request.text());
    List<String> options = request.list();
    List<File> classPath = new ArrayList<>();
    for (String entry : request.list()) {
      classPath.add(root.resolve(entry).toFile());
    }
    Path classes = Files.createDirectory(scratch.resolve("classes"));
    workspace = new Workspace(root, request.list(), encoding, options, classPath, classes);

    List<File> folders = new ArrayList<>(classPath);
    folders.removeIf(entry -> !entry.isDirectory());
    folders.add(classes.toFile());
    shared = new Loader.Shared(workspace.baseline, folders, assertions);
    framework = adapter.isEmpty() ? null : Framework.named(adapter);
    wire.write("opened", workspace.baseline.errors);
  }

  private void run(Wire.Message request) throws IOException, InterruptedException {
    String mainClass = request.text();
    byte[] input = request.bytes();
    byte[] expected = request.bytes();
    long budget = request.number();
    int maxOutput = (int) request.number();
    boolean quick = request.text().equals("quick");

    Run.restoreSettings();
    Console console = new Console(scratch, input, maxOutput);
    Loader loader = new Loader(shared, build, cover);
    Run.Referee referee = new Run.Referee() {
      private int askedAt;

      @Override
      public boolean doomed() throws IOException {
        if (!quick || console.printed() <= 2 * askedAt) {
          return console.printed() > maxOutput;
        }
        byte[] output = console.stdout();
        askedAt = output.length;
        if (Arrays.equals(output, 0, output.length, expected, 0, Math.min(output.length, expected.length))) {
          return false;
        }
        wire.write("partial", output);
        return wire.read().text().equals("stop");
      }
    };
    Run run = new Run(() -> callMain(loader.loadClass(mainClass)), loader, budget, referee);
    Object status = run.timedOut ? "timeout" : run.status();
    wire.write("done", status, run.micros, console.stdout(), console.stderr(), extra(run));
  }

  private static void callMain(Class<?> mainClass) throws Throwable {
    Method main = findMain(mainClass);
    main.setAccessible(true);
    try {
      Object receiver = null;
      if (!Modifier.isStatic(main.getModifiers())) {
        Constructor<?> constructor = mainClass.getDeclaredConstructor();
        constructor.setAccessible(true);
        receiver = constructor.newInstance();
      }
      main.invoke(receiver, Arrays.copyOf(new Object[] {new String[0]}, main.getParameterCount()));
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  /** Since JDK 25 a main method need not be public or static, nor take arguments. */
  private static Method findMain(Class<?> mainClass) throws NoSuchMethodException {
    try {
      return mainClass.getMethod("main", String[].class);
    } catch (NoSuchMethodException notPublic) {
      try {
        return mainClass.getDeclaredMethod("main", String[].class);
      } catch (NoSuchMethodException noArguments) {
        return mainClass.getDeclaredMethod("main");
      }
    }
  }

  private String extra(Run run) {
    return run.tainted ? "tainted" : cover ? Coverage.drain() : "";
  }

  private Run runTests(Run.Body body, long budget) throws IOException, InterruptedException {
    if (testLoader == null || testLoader.cover || cover) {
      Run.restoreSettings();
      testLoader = new Loader(shared, build, cover);
    }
    new Console(scratch, new byte[0], MAX_TEST_OUTPUT);
    Run run = new Run(body, testLoader, budget, null);
    if (run.timedOut || run.exited()) {
      // It may have been cut off halfway through a class's initialiser.
      testLoader = null;
    }
    return run;
  }

  private void list(Wire.Message request) throws IOException, InterruptedException {
    String className = request.text();
    List<String> ids = new ArrayList<>();
    Run run = runTests(() -> ids.addAll(framework.tests(testLoader.loadClass(className))), request.number());
    if (run.timedOut || run.exited() || run.status() != 0) {
      ids.add(Framework.setupId(className));
    }
    wire.write("listed", String.join("\n", ids), extra(run));
  }

  private void test(Wire.Message request) throws IOException, InterruptedException {
    String className = request.text();
    String id = request.text();
    long budget = request.number();
    String mode = request.text();
    cover = mode.equals("cover");
    Verdict verdict = new Verdict(mode.equals("thorough"));
    Run run = runTests(() -> {
      try {
        framework.run(testLoader.loadClass(className), List.of(id), verdict);
      } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
        verdict.finished(id, false, e);
      }
    }, budget);
    if (run.timedOut) {
      verdict.override("timeout", "timed out");
    } else if (run.exited()) {
      verdict.override("error", "the test ended the process with status " + run.status());
    }
    wire.write("done", id, verdict.outcome, run.micros, verdict.message, verdict.expected, verdict.actual, extra(run));
  }
}
