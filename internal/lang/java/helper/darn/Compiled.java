package darn;

import darn.ClassFile.Attribute;
import darn.ClassFile.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A compiled class, which may hold the methods of many variants. */
final class Compiled {
  /** The source file, or null for a class that was found compiled. */
  final String path;
  final byte[] raw;

  private ClassFile file;
  private final List<Member> common = new ArrayList<>();
  private final Map<Integer, List<Member>> byVariant = new HashMap<>();
  private byte[] plain;
  /** The same class, instrumented for coverage too. */
  private Compiled covering;

  Compiled(String path, byte[] raw) {
    this.path = path;
    this.raw = raw;
  }

  /** Returns the instrumented class as the given variant has it, without the methods of any other. */
  synchronized byte[] select(int variant, boolean cover) {
    if (cover && covering == null) {
      covering = new Compiled(path, raw);
    }
    return (cover ? covering : this).instrumented(variant, cover);
  }

  private byte[] instrumented(int variant, boolean cover) {
    if (file == null) {
      open(cover);
    }
    List<Member> own = byVariant.get(variant);
    if (own == null) {
      return plain;
    }
    List<Member> methods = new ArrayList<>(common);
    for (Member copy : own) {
      if (!transplant(copy, methods)) {
        methods.add(copy);
      }
    }
    return file.toBytes(methods);
  }

  private void open(boolean cover) {
    ClassFile opened = new ClassFile(raw);
    Instrumenter.instrument(opened, cover ? path : null);
    for (Member method : opened.methods) {
      int variant = Variants.numberIn(opened.text(method.name));
      (variant < 0 ? common : byVariant.computeIfAbsent(variant, key -> new ArrayList<>())).add(method);
    }
    plain = opened.toBytes(common);
    file = opened;
  }

  /** Gives a copy's code to the method that it was copied from. The body of a lambda has no such method. */
  private boolean transplant(Member copy, List<Member> methods) {
    String name = Variants.originalName(file.text(copy.name));
    for (int i = 0; i < methods.size(); i++) {
      Member original = methods.get(i);
      if (original.descriptor == copy.descriptor && file.text(original.name).equals(name)) {
        List<Attribute> attributes = new ArrayList<>(original.attributes);
        attributes.set(attributes.indexOf(file.find(attributes, "Code")), file.find(copy.attributes, "Code"));
        methods.set(i, new Member(original.access, original.name, original.descriptor, attributes));
        return true;
      }
    }
    return false;
  }
}
