package darn;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Loads the project's classes afresh, and so resets their static fields. Libraries stay loaded in its parent. */
final class Loader extends URLClassLoader {
  /** What all the loaders of one process share. */
  static final class Shared {
    private final Build baseline;
    private final List<File> folders;
    private final URL[] urls;
    private final boolean assertions;
    private final Map<String, Optional<Compiled>> onDisk = new ConcurrentHashMap<>();

    /** The folders hold resources, and classes that are not compiled here. */
    Shared(Build baseline, List<File> folders, boolean assertions) throws IOException {
      this.baseline = baseline;
      this.folders = folders;
      this.assertions = assertions;
      List<URL> places = new ArrayList<>();
      for (File folder : folders) {
        places.add(folder.toURI().toURL());
      }
      urls = places.toArray(new URL[0]);
    }

    private Compiled find(String name) {
      Compiled compiled = baseline.classes.get(name);
      return compiled != null ? compiled : onDisk.computeIfAbsent(name, this::read).orElse(null);
    }

    private Optional<Compiled> read(String name) {
      for (File folder : folders) {
        File file = new File(folder, name.replace('.', '/') + ".class");
        try {
          if (file.isFile()) {
            return Optional.of(new Compiled(null, Files.readAllBytes(file.toPath())));
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      return Optional.empty();
    }
  }

  private final Shared shared;
  private final Build build;
  final boolean cover;

  Loader(Shared shared, Build build, boolean cover) {
    super(shared.urls, Loader.class.getClassLoader());
    this.shared = shared;
    this.build = build;
    this.cover = cover;
    setDefaultAssertionStatus(shared.assertions);
  }

  /** Prefers the project's classes, as a released copy of the project may be among the libraries. */
  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    Compiled compiled = build.classes.containsKey(name) ? build.classes.get(name) : shared.find(name);
    if (compiled == null) {
      return getParent().loadClass(name);
    }
    byte[] bytes = compiled.select(build.variant, cover);
    return defineClass(name, bytes, 0, bytes.length, new CodeSource(shared.urls[0], (CodeSigner[]) null));
  }
}
