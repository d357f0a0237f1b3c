package darn;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import com.sun.tools.javac.tree.JCTree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Where the methods of an unpatched file are. Those inside another method count as part of it. */
final class Outline {
  /** A method with a body. Constructors cannot be copied under another name, and are left out. */
  static final class Method {
    int line;
    int start;
    int nameEnd;
    int bodyStart;
    int end;
    /** The text up to the end of its name, without annotations such as Override, which a copy would break. */
    String head;
  }

  final String path;
  final String text;
  private final List<Method> methods = new ArrayList<>();

  Outline(JavacTask task, CompilationUnitTree unit, String text) {
    this.path = unit.getSourceFile().getName();
    this.text = text;
    SourcePositions positions = Trees.instance(task).getSourcePositions();
    new TreeScanner<Void, Void>() {
      @Override
      public Void visitMethod(MethodTree tree, Void unused) {
        String name = tree.getName().toString();
        int nameStart = ((JCTree) tree).pos;
        if (tree.getBody() == null || !text.startsWith(name, nameStart)) {
          return null;
        }
        Method method = new Method();
        method.start = start(tree);
        method.line = (int) unit.getLineMap().getLineNumber(method.start);
        method.nameEnd = nameStart + name.length();
        method.bodyStart = start(tree.getBody());
        method.end = end(tree);
        StringBuilder head = new StringBuilder(text.substring(method.start, method.nameEnd));
        for (AnnotationTree annotation : tree.getModifiers().getAnnotations()) {
          for (int i = start(annotation); i < end(annotation); i++) {
            head.setCharAt(i - method.start, text.charAt(i) == '\n' ? '\n' : ' ');
          }
        }
        method.head = head.toString();
        methods.add(method);
        return null;
      }

      private int start(Tree tree) {
        return (int) positions.getStartPosition(unit, tree);
      }

      private int end(Tree tree) {
        return (int) positions.getEndPosition(unit, tree);
      }
    }.scan(unit, null);
  }

  /** Returns the method inside whose braces patched has all its differences, or null. */
  Method changedBy(String patched) {
    int first = Arrays.mismatch(text.toCharArray(), patched.toCharArray());
    for (Method method : methods) {
      if (method.bodyStart < first && first < method.end) {
        String rest = text.substring(method.end - 1);
        return patched.length() - rest.length() > method.bodyStart && patched.endsWith(rest) ? method : null;
      }
    }
    return null;
  }
}
