package darn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The unpatched sources with their classes, and the candidates of the current batch. */
final class Workspace {
  private static final Javac.Supervisor PLAIN = new Javac.Supervisor() {};

  final Build baseline;
  private final String encoding;
  private final Map<String, String> sources = new LinkedHashMap<>();
  private final Map<String, Outline> outlines = new HashMap<>();
  private final Javac javac;
  private final List<Map<String, String>> candidates = new ArrayList<>();
  private final Map<Integer, Build> builds = new HashMap<>();

  /** Compiles the files at paths, which are relative to root. With a class path, it also writes them to folder. */
  Workspace(Path root, List<String> paths, String encoding, List<String> options, List<File> classPath, Path folder)
      throws IOException {
    this.encoding = encoding;
    for (String path : paths) {
      sources.put(path, decode(Files.readAllBytes(root.resolve(path))));
    }
    Javac first = new Javac(classPath, options);
    baseline = first.compile(sources, new Javac.Supervisor() {
      @Override
      public boolean parsed(JavacTask task, Iterable<? extends CompilationUnitTree> units) {
        for (CompilationUnitTree unit : units) {
          String path = unit.getSourceFile().getName();
          outlines.put(path, new Outline(task, unit, sources.get(path)));
        }
        return true;
      }
    });
    if (classPath.isEmpty() || !baseline.ok()) {
      javac = first;
      return;
    }
    for (Map.Entry<String, Compiled> entry : baseline.classes.entrySet()) {
      Path file = folder.resolve(entry.getKey().replace('.', '/') + ".class");
      Files.createDirectories(file.getParent());
      Files.write(file, entry.getValue().raw);
    }
    List<File> withBaseline = new ArrayList<>(classPath);
    withBaseline.add(0, folder.toFile());
    javac = new Javac(withBaseline, options);
  }

  private String decode(byte[] bytes) {
    if (!encoding.isEmpty()) {
      return new String(bytes, Charset.forName(encoding));
    }
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\ufeff") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      return new String(bytes, ISO_8859_1);
    }
  }

  /** Starts a batch, and compiles those candidates that can share a build. Each is a list of paths and texts in turns. */
  void load(Wire.Message batch) {
    candidates.clear();
    builds.clear();
    Map<String, Variants> byFile = new HashMap<>();
    while (batch.hasMore()) {
      Map<String, String> changed = new LinkedHashMap<>();
      for (long left = batch.number(); left > 0; left -= 2) {
        changed.put(batch.text(), decode(batch.bytes()));
      }
      if (changed.size() == 1 && baseline.ok()) {
        String path = changed.keySet().iterator().next();
        if (outlines.containsKey(path)) {
          Variants variants = byFile.computeIfAbsent(path, key -> new Variants(outlines.get(key)));
          variants.offer(candidates.size(), changed.get(path));
          if (variants.isFull()) {
            compileTogether(byFile.remove(path));
          }
        }
      }
      candidates.add(changed);
    }
    byFile.values().forEach(this::compileTogether);
  }

  private void compileTogether(Variants variants) {
    try {
      builds.putAll(variants.compile(javac));
    } catch (RuntimeException | AssertionError | VirtualMachineError crash) {
      // Compiling them one by one finds the candidate that is to blame.
    }
  }

  /** Returns the build of one candidate of the batch. */
  Build build(int number) {
    Map<String, String> changed = candidates.get(number);
    if (changed.isEmpty()) {
      return baseline;
    }
    try {
      return builds.containsKey(number) ? builds.get(number) : compileAlone(changed);
    } catch (RuntimeException | AssertionError | StackOverflowError crash) {
      return new Build(Map.of(), -1, "javac crashed: " + Traces.format(crash));
    }
  }

  private Build compileAlone(Map<String, String> changed) {
    Map<String, String> texts = new LinkedHashMap<>(changed);
    if (!baseline.ok()) {
      sources.forEach(texts::putIfAbsent);
      return javac.compile(texts, PLAIN);
    }
    Build build = javac.compile(texts, PLAIN);
    Set<String> words = build.ok() ? changedExports(changed.keySet(), build) : Set.of();
    sources.forEach((path, text) -> {
      if (words.stream().anyMatch(text::contains)) {
        texts.putIfAbsent(path, text);
      }
    });
    return texts.size() == changed.size() ? build : javac.compile(texts, PLAIN);
  }

  /** Returns names whose users must be compiled again, since they inlined a constant or chose an overload. */
  private Set<String> changedExports(Set<String> paths, Build build) {
    Set<String> words = new HashSet<>();
    baseline.classes.forEach((name, before) -> {
      Compiled after = build.classes.get(name);
      if (paths.contains(before.path)
          && (after == null || !new ClassFile(before.raw).exports().equals(new ClassFile(after.raw).exports()))) {
        words.add(name.substring(name.lastIndexOf('.') + 1).split("\\$", 2)[0]);
      }
    });
    return words;
  }
}
