package darn;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.tree.TreeInfo;
import com.sun.tools.javac.util.Position;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.Diagnostic;

/**
 * Many candidates for one file in one build. Each is a renamed copy of the method that it changes,
 * so the compiler judges it just as it would alone. A copy with an error is cut out of the syntax
 * tree and the build goes on. Compiled later gives one copy's code to the original method.
 */
final class Variants implements Javac.Supervisor {
  private static final String MARK = "$darn$";
  /** How many characters of copies one build takes, which bounds the compiler's memory. */
  private static final int MAX_SIZE = 500_000;

  private static final class Copy {
    int number;
    Outline.Method method;
    String text;
    int start;
    JCTree.JCClassDecl owner;
    JCTree tree;
    String errors = "";
  }

  private final Outline outline;
  private final List<Copy> copies = new ArrayList<>();
  private final TreeMap<Integer, Copy> byStart = new TreeMap<>();
  /** From each offset at which a line of the merged text starts, to its number in a file with one candidate. */
  private final TreeMap<Integer, Integer> lines = new TreeMap<>();
  private Copy malformed;
  private int size;

  Variants(Outline outline) {
    this.outline = outline;
  }

  /** Returns the variant that a compiled method belongs to, or -1. Lambdas are named after their method. */
  static int numberIn(String methodName) {
    int at = methodName.indexOf(MARK);
    return at < 0 ? -1 : Integer.parseInt(methodName, at + MARK.length(), methodName.indexOf('$', at + MARK.length()), 10);
  }

  static String originalName(String methodName) {
    return methodName.substring(0, methodName.indexOf(MARK));
  }

  /** Takes a candidate's text of the file, if it differs within one method. */
  void offer(int number, String patched) {
    Outline.Method method = outline.changedBy(patched);
    if (method != null) {
      Copy copy = new Copy();
      copy.number = number;
      copy.method = method;
      int end = method.end + patched.length() - outline.text.length();
      copy.text = method.head + MARK + number + "$" + patched.substring(method.nameEnd, end);
      copies.add(copy);
      size += copy.text.length();
    }
  }

  boolean isFull() {
    return size > MAX_SIZE;
  }

  /** Returns builds by candidate. One that is absent has to be compiled alone. */
  Map<Integer, Build> compile(Javac javac) {
    copies.sort(Comparator.comparingInt(copy -> copy.method.start));
    Map<Integer, Build> builds = new HashMap<>();
    while (!copies.isEmpty()) {
      malformed = null;
      Build all = javac.compile(Map.of(outline.path, merge()), this);
      if (malformed != null) {
        copies.remove(malformed);
        continue;
      }
      for (Copy copy : copies) {
        if (all.ok() || !copy.errors.isEmpty()) {
          builds.put(copy.number, new Build(all.classes, copy.number, copy.errors));
        }
      }
      break;
    }
    return builds;
  }

  /** Returns the file with each copy after its original. */
  private String merge() {
    byStart.clear();
    lines.clear();
    StringBuilder merged = new StringBuilder();
    int done = 0;
    int line = 1;
    for (Copy copy : copies) {
      line = append(merged, outline.text.substring(done, copy.method.end), line);
      done = copy.method.end;
      copy.start = merged.length();
      copy.tree = null;
      byStart.put(copy.start, copy);
      append(merged, copy.text, copy.method.line);
    }
    append(merged, outline.text.substring(done), line);
    return merged.toString();
  }

  private int append(StringBuilder merged, String part, int line) {
    lines.put(merged.length(), line);
    for (int at = part.indexOf('\n'); at >= 0; at = part.indexOf('\n', at + 1)) {
      lines.put(merged.length() + at + 1, ++line);
    }
    merged.append(part);
    return line;
  }

  private int lineAt(int offset) {
    return offset < 0 ? 0 : lines.floorEntry(offset).getValue();
  }

  @Override
  public boolean parsed(JavacTask task, Iterable<? extends CompilationUnitTree> units) {
    JCTree.JCCompilationUnit unit = (JCTree.JCCompilationUnit) units.iterator().next();
    new TreeScanner<Void, ClassTree>() {
      @Override
      public Void visitClass(ClassTree tree, ClassTree outer) {
        return super.visitClass(tree, tree);
      }

      @Override
      public Void visitMethod(MethodTree tree, ClassTree owner) {
        Copy copy = copyAt(((JCTree) tree).pos);
        if (copy != null && numberIn(tree.getName().toString()) == copy.number
            && tree.getBody() != null && TreeInfo.endPos((JCTree) tree.getBody()) == copy.start + copy.text.length() - 1) {
          copy.owner = (JCTree.JCClassDecl) owner;
          copy.tree = (JCTree) tree;
        }
        return null;
      }
    }.scan(unit, null);

    // Stack traces get their lines from this map. The generator asks it for nothing else.
    unit.lineMap = (Position.LineMap) Proxy.newProxyInstance(getClass().getClassLoader(),
        new Class<?>[] {Position.LineMap.class}, (proxy, method, args) -> lineAt((Integer) args[0]));

    // After a copy that is not exactly one method, nothing that the parser says can be trusted.
    malformed = copies.stream().filter(copy -> copy.tree == null).findFirst().orElse(null);
    return malformed == null;
  }

  private Copy copyAt(long offset) {
    Map.Entry<Integer, Copy> entry = byStart.floorEntry((int) offset);
    return entry != null && offset < entry.getKey() + entry.getValue().text.length() ? entry.getValue() : null;
  }

  @Override
  public boolean excuse(Diagnostic<?> error) {
    Copy copy = copyAt(error.getPosition());
    if (copy == null) {
      return false;
    }
    if (copy.errors.isEmpty()) {
      copy.owner.defs = com.sun.tools.javac.util.List.filter(copy.owner.defs, copy.tree);
    }
    copy.errors += Javac.describe(outline.path, lineAt((int) error.getPosition()), error).replace(MARK + copy.number + "$", "");
    return true;
  }
}
