package darn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * A class file (chapter 4 of the JVM specification), opened just far enough to add constants and to
 * replace methods. No JDK has a library for this that all of 11 and later share.
 */
final class ClassFile {
  /** A big-endian buffer to write to. */
  static final class Output extends ByteArrayOutputStream {
    void u2(int value) {
      write(value >> 8);
      write(value);
    }

    void u4(int value) {
      u2(value >> 16);
      u2(value);
    }

    void attributes(List<Attribute> attributes) {
      u2(attributes.size());
      for (Attribute attribute : attributes) {
        u2(attribute.name);
        u4(attribute.body.length);
        writeBytes(attribute.body);
      }
    }
  }

  /** An attribute, named by a constant's index. */
  static final class Attribute {
    final int name;
    byte[] body;

    Attribute(int name, byte[] body) {
      this.name = name;
      this.body = body;
    }
  }

  /** A field or a method. */
  static final class Member {
    final int access;
    final int name;
    final int descriptor;
    final List<Attribute> attributes;

    Member(int access, int name, int descriptor, List<Attribute> attributes) {
      this.access = access;
      this.name = name;
      this.descriptor = descriptor;
      this.attributes = attributes;
    }
  }

  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int METHOD_REF = 10;
  private static final int NAME_AND_TYPE = 12;
  /** The size of a constant after its tag, by tag. That of UTF8 varies. */
  private static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
  private static final int POOL_START = 10;
  private static final int PRIVATE_OR_SYNTHETIC = 0x1002;

  final List<Member> methods;
  private final List<Member> fields;
  private final ByteBuffer data;
  private final int[] constants;
  private final String[] texts;
  private final Output added = new Output();
  private final int poolEnd;
  private final int methodsStart;
  private final int methodsEnd;
  private int poolCount;

  ClassFile(byte[] bytes) {
    data = ByteBuffer.wrap(bytes).position(POOL_START - 2);
    poolCount = data.getChar();
    constants = new int[poolCount];
    texts = new String[poolCount];
    for (int i = 1; i < poolCount; i++) {
      constants[i] = data.position();
      int tag = data.get();
      skip(tag == UTF8 ? data.getChar() : SIZES[tag]);
      if (tag == LONG || tag == DOUBLE) {
        i++;
      }
    }
    poolEnd = data.position();
    skip(6);
    skip(2 * data.getChar());
    fields = readMembers();
    methodsStart = data.position();
    methods = readMembers();
    methodsEnd = data.position();
  }

  private void skip(int bytes) {
    data.position(data.position() + bytes);
  }

  private List<Member> readMembers() {
    List<Member> members = new ArrayList<>();
    for (int left = data.getChar(); left > 0; left--) {
      members.add(new Member(data.getChar(), data.getChar(), data.getChar(), readAttributes(data)));
    }
    return members;
  }

  static List<Attribute> readAttributes(ByteBuffer in) {
    List<Attribute> attributes = new ArrayList<>();
    for (int left = in.getChar(); left > 0; left--) {
      Attribute attribute = new Attribute(in.getChar(), new byte[in.getInt()]);
      in.get(attribute.body);
      attributes.add(attribute);
    }
    return attributes;
  }

  /** Returns the text of a UTF8 constant. */
  String text(int index) {
    if (texts[index] == null) {
      texts[index] = new String(data.array(), constants[index] + 3, operand(index, 0), UTF_8);
    }
    return texts[index];
  }

  private int operand(int index, int nth) {
    return data.getChar(constants[index] + 1 + 2 * nth);
  }

  /** Returns the class of a reference to a field or a method. */
  String owner(int reference) {
    return text(operand(operand(reference, 0), 0));
  }

  /** Returns the name in a reference to a field or a method. */
  String memberName(int reference) {
    return text(operand(operand(reference, 1), 0));
  }

  /** Returns the attribute with the given name, or null. */
  Attribute find(List<Attribute> attributes, String name) {
    for (Attribute attribute : attributes) {
      if (text(attribute.name).equals(name)) {
        return attribute;
      }
    }
    return null;
  }

  /** Adds a reference to a method, and returns its index. */
  int addMethodRef(String owner, String name, String descriptor) {
    return add(METHOD_REF, add(CLASS, addText(owner)), add(NAME_AND_TYPE, addText(name), addText(descriptor)));
  }

  private int addText(String ascii) {
    int index = add(UTF8, ascii.length());
    added.writeBytes(ascii.getBytes(UTF_8));
    return index;
  }

  private int add(int tag, int... operands) {
    added.write(tag);
    for (int operand : operands) {
      added.u2(operand);
    }
    return poolCount++;
  }

  /** Returns what other files were compiled against: the members they can see, and constants they inline. */
  Set<String> exports() {
    Set<String> exports = new TreeSet<>();
    for (List<Member> members : List.of(fields, methods)) {
      for (Member member : members) {
        if ((member.access & PRIVATE_OR_SYNTHETIC) == 0) {
          Attribute constant = find(member.attributes, "ConstantValue");
          String value = constant == null ? "" : value(ByteBuffer.wrap(constant.body).getChar());
          exports.add(member.access + " " + text(member.name) + " " + text(member.descriptor) + " " + value);
        }
      }
    }
    return exports;
  }

  private String value(int index) {
    int at = constants[index];
    int tag = data.get(at);
    return tag == STRING ? text(operand(index, 0)) : Arrays.toString(Arrays.copyOfRange(data.array(), at, at + 1 + SIZES[tag]));
  }

  /** Returns the class with the given methods in place of its own. */
  byte[] toBytes(List<Member> chosen) {
    Output out = new Output();
    out.write(data.array(), 0, POOL_START - 2);
    out.u2(poolCount);
    out.write(data.array(), POOL_START, poolEnd - POOL_START);
    out.writeBytes(added.toByteArray());
    out.write(data.array(), poolEnd, methodsStart - poolEnd);
    out.u2(chosen.size());
    for (Member method : chosen) {
      out.u2(method.access);
      out.u2(method.name);
      out.u2(method.descriptor);
      out.attributes(method.attributes);
    }
    out.write(data.array(), methodsEnd, data.limit() - methodsEnd);
    return out.toByteArray();
  }
}
