package darn;

import darn.ClassFile.Attribute;
import darn.ClassFile.Member;
import darn.ClassFile.Output;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes a class call Hooks: for its steps, for what would end the process or touch darn's pipes,
 * and optionally for its lines. Code grows by multiples of four bytes, so switches stay aligned.
 */
final class Instrumenter {
  private static final int INVOKESTATIC = 0xb8;
  private static final int SIPUSH = 0x11;
  private static final int STEP_SIZE = 4;
  private static final int PROBE_SIZE = 12;
  private static final int MAX_CODE = 0xffff;
  private static final int CODE_START = 8;

  private final ClassFile file;
  private final Map<String, Integer> hooks = new HashMap<>();
  private final boolean redirects;
  private final int step;
  private final int probe;

  /** Prepares a class for the warm process. Lines are reported under coveredPath, unless that is null. */
  static void instrument(ClassFile file, String coveredPath) {
    new Instrumenter(file, coveredPath, true).rewriteAll();
  }

  /** Makes a class's loops stoppable, and changes nothing else. */
  static void addSteps(ClassFile file) {
    new Instrumenter(file, null, false).rewriteAll();
  }

  private void rewriteAll() {
    for (Member method : file.methods) {
      Attribute code = file.find(method.attributes, "Code");
      if (code != null) {
        code.body = rewrite(code.body);
      }
    }
  }

  private Instrumenter(ClassFile file, String coveredPath, boolean redirects) {
    this.file = file;
    this.redirects = redirects;
    step = hook("step", "()V");
    probe = coveredPath == null ? -1 : Coverage.register(coveredPath, lastLine());
  }

  private int hook(String name, String descriptor) {
    return hooks.computeIfAbsent(name + descriptor, key -> file.addMethodRef("darn/Hooks", name, descriptor));
  }

  private int lastLine() {
    int last = 0;
    for (Member method : file.methods) {
      Attribute code = file.find(method.attributes, "Code");
      for (int line : code == null ? new int[0] : lineStarts(code.body)) {
        last = Math.max(last, line);
      }
    }
    return last;
  }

  /** Returns, by offset, the line that starts at each instruction of a Code attribute, or zero. */
  private int[] lineStarts(byte[] body) {
    ByteBuffer in = ByteBuffer.wrap(body);
    int[] lines = new int[in.getInt(4)];
    int handlers = CODE_START + lines.length;
    in.position(handlers + 2 + 8 * in.getChar(handlers));
    Attribute table = file.find(ClassFile.readAttributes(in), "LineNumberTable");
    for (int at = 2; table != null && at < table.body.length; at += 4) {
      ByteBuffer rows = ByteBuffer.wrap(table.body);
      lines[rows.getChar(at)] = rows.getChar(at + 2);
    }
    return lines;
  }

  /** Returns a new Code attribute. A method too long to grow is only redirected. */
  private byte[] rewrite(byte[] body) {
    ByteBuffer in = ByteBuffer.wrap(body);
    int length = in.getInt(4);
    Instructions code = new Instructions(ByteBuffer.wrap(body, CODE_START, length).slice());
    int[] lines = probe < 0 ? new int[length] : lineStarts(body);

    // Jumps to an instruction land on its hooks, at entry[pc]. The instruction is at moved[pc].
    int[] entry = new int[length + 1];
    int[] moved = new int[length + 1];
    int growth = 0;
    for (int pc = 0; pc < length; pc += code.length(pc)) {
      redirect(code, pc);
      entry[pc] = pc + growth;
      growth += (lines[pc] > 0 ? PROBE_SIZE : 0) + (pc == 0 || code.jumpsBack(pc) ? STEP_SIZE : 0);
      moved[pc] = pc + growth;
    }
    entry[length] = length + growth;
    if (entry[length] > MAX_CODE) {
      return body;
    }

    ByteBuffer grown = ByteBuffer.allocate(entry[length]);
    for (int pc = 0; pc < length; pc += code.length(pc)) {
      // The gaps that these leave are zeros, which are no-ops.
      if (lines[pc] > 0) {
        grown.position(entry[pc]).put((byte) SIPUSH).putChar((char) probe).put((byte) SIPUSH).putChar((char) lines[pc]);
        grown.put((byte) INVOKESTATIC).putChar((char) hook("line", "(II)V"));
      }
      if (pc == 0 || code.jumpsBack(pc)) {
        grown.position(moved[pc] - STEP_SIZE).put((byte) INVOKESTATIC).putChar((char) step);
      }
      grown.position(moved[pc]).put(body, CODE_START + pc, code.length(pc));
      if (!code.retarget(pc, grown, moved[pc], entry)) {
        return body;
      }
    }

    Output out = new Output();
    out.u2(in.getChar(0) + (probe < 0 ? 0 : 2));
    out.u2(in.getChar(2));
    out.u4(entry[length]);
    out.writeBytes(grown.array());
    int handlers = in.position(CODE_START + length).getChar();
    out.u2(handlers);
    for (; handlers > 0; handlers--) {
      out.u2(entry[in.getChar()]);
      out.u2(entry[in.getChar()]);
      out.u2(entry[in.getChar()]);
      out.u2(in.getChar());
    }
    List<Attribute> tables = ClassFile.readAttributes(in);
    tables.removeIf(table -> !relocate(table, entry, moved));
    out.attributes(tables);
    return out.toByteArray();
  }

  /** Swaps an instruction for a call of the same size and effect on the stack. */
  private void redirect(Instructions code, int pc) {
    int reference = code.reference(pc);
    if (reference == 0 || !redirects) {
      return;
    }
    String owner = file.owner(reference);
    String name = file.memberName(reference);
    if (owner.equals("java/lang/System") && name.equals("exit")) {
      code.replace(pc, INVOKESTATIC, hook("exit", "(I)V"));
    } else if (owner.equals("java/lang/Runtime") && (name.equals("exit") || name.equals("halt"))) {
      code.replace(pc, INVOKESTATIC, hook("exit", "(Ljava/lang/Runtime;I)V"));
    } else if (owner.equals("java/io/FileDescriptor") && (name.equals("in") || name.equals("out"))) {
      code.replace(pc, INVOKESTATIC, hook(name, "()Ljava/io/FileDescriptor;"));
    }
  }

  /** Moves the offsets in an attribute of code. It returns false for one that is not worth keeping. */
  private boolean relocate(Attribute table, int[] entry, int[] moved) {
    ByteBuffer rows = ByteBuffer.wrap(table.body);
    switch (file.text(table.name)) {
      case "StackMapTable":
        table.body = StackMaps.relocate(rows, entry, moved);
        return true;
      case "LineNumberTable":
        for (int at = 2; at < rows.limit(); at += 4) {
          rows.putChar(at, (char) entry[rows.getChar(at)]);
        }
        return true;
      case "LocalVariableTable":
        for (int at = 2; at < rows.limit(); at += 10) {
          int start = rows.getChar(at);
          int end = start + rows.getChar(at + 2);
          rows.putChar(at, (char) entry[start]).putChar(at + 2, (char) (entry[end] - entry[start]));
        }
        return true;
      default:
        return false;
    }
  }
}
