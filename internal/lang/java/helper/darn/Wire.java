package darn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Messages in the framing of darn's wire package: a line of lengths, then the fields. */
final class Wire {
  /** The fields of one message, taken in order. */
  static final class Message {
    private final List<byte[]> fields = new ArrayList<>();
    private int next;

    boolean hasMore() {
      return next < fields.size();
    }

    byte[] bytes() {
      return fields.get(next++);
    }

    String text() {
      return new String(bytes(), UTF_8);
    }

    long number() {
      return Long.parseLong(text());
    }

    /** Takes a count, and that many fields. */
    List<String> list() {
      List<String> items = new ArrayList<>();
      for (long left = number(); left > 0; left--) {
        items.add(text());
      }
      return items;
    }
  }

  private final InputStream in;
  private final OutputStream out;

  Wire(InputStream in, OutputStream out) {
    this.in = new BufferedInputStream(in, 1 << 16);
    this.out = out;
  }

  Message read() throws IOException {
    List<Integer> sizes = new ArrayList<>();
    for (int c = 0, size = 0; c != '\n'; ) {
      c = in.read();
      if (c < 0) {
        throw new EOFException();
      } else if (c == ' ' || c == '\n') {
        sizes.add(size);
        size = 0;
      } else {
        size = size * 10 + c - '0';
      }
    }
    Message message = new Message();
    for (int size : sizes) {
      message.fields.add(in.readNBytes(size));
    }
    return message;
  }

  /** Sends byte arrays as they are, and anything else as its text. */
  synchronized void write(Object... fields) throws IOException {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (int i = 0; i < fields.length; i++) {
      byte[] field = fields[i] instanceof byte[] ? (byte[]) fields[i] : fields[i].toString().getBytes(UTF_8);
      frame.writeBytes((field.length + (i + 1 < fields.length ? " " : "\n")).getBytes(UTF_8));
      body.writeBytes(field);
    }
    body.writeTo(frame);
    frame.writeTo(out);
  }
}
