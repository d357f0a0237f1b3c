package darn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The standard streams of one run. */
final class Console {
  private static final int MAX_STDERR = 64 << 10;

  /** Keeps what is written until it is over its limit or closed. */
  private static final class Capture extends ByteArrayOutputStream {
    private final int limit;
    private boolean closed;

    Capture(int limit) {
      this.limit = limit;
    }

    @Override
    public synchronized void write(int b) {
      if (!closed && count <= limit) {
        super.write(b);
      }
    }

    @Override
    public synchronized void write(byte[] b, int from, int length) {
      if (!closed && count <= limit) {
        super.write(b, from, Math.min(length, limit + 1 - count));
      }
    }

    @Override
    public synchronized void close() {
      closed = true;
    }
  }

  private final Path folder;
  private final byte[] input;
  private final Capture out;
  private final Capture err = new Capture(MAX_STDERR);
  private FileInputStream inputFile;
  private FileOutputStream outputFile;

  /** Takes the place of System.in, out and err. The folder is for files behind descriptors. */
  Console(Path folder, byte[] input, int maxOutput) {
    this.folder = folder;
    this.input = input;
    out = new Capture(maxOutput);
    System.setIn(new BufferedInputStream(new ByteArrayInputStream(input)));
    System.setOut(new PrintStream(out, true, UTF_8));
    System.setErr(new PrintStream(err, true, UTF_8));
    Hooks.console = this;
  }

  synchronized FileDescriptor inputDescriptor() throws IOException {
    if (inputFile == null) {
      inputFile = new FileInputStream(Files.write(folder.resolve("stdin"), input).toFile());
    }
    return inputFile.getFD();
  }

  synchronized FileDescriptor outputDescriptor() throws IOException {
    if (outputFile == null) {
      outputFile = new FileOutputStream(folder.resolve("stdout").toFile());
    }
    return outputFile.getFD();
  }

  /** Ignores all later output, as a process that has ended prints no more. */
  synchronized void seal() {
    try {
      if (inputFile != null) {
        inputFile.close();
      }
      if (outputFile != null) {
        outputFile.close();
        try (FileInputStream written = new FileInputStream(folder.resolve("stdout").toFile())) {
          out.writeBytes(written.readNBytes(out.limit + 1));
        }
      }
    } catch (IOException e) {
      err.writeBytes(e.toString().getBytes(UTF_8));
    }
    out.close();
    err.close();
  }

  int printed() {
    return out.size();
  }

  byte[] stdout() {
    return out.toByteArray();
  }

  byte[] stderr() {
    return err.toByteArray();
  }
}
