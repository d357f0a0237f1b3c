package cc

// LogFile begins the lang.Recorder helpers of C and C++. They may follow a
// program's macros, such as one for int, and so include no header but stdio.h.
const LogFile = `#include <stdio.h>
__attribute__((unused)) static FILE *$NAME_open(long mark) {
  static long counts[512];
  FILE *file = $LIMIT && ++counts[mark] > $LIMIT ? NULL : fopen("$PATH", "a");
  if (file) fprintf(file, "\n@darn %ld", mark);
  return file;
}
__attribute__((unused)) static long $NAME_close(FILE *file) {
  if (file) fputc('\n', file), fclose(file);
  return 0;
}
__attribute__((unused)) static void $NAME_quote(FILE *file, const char *text) {
  long n;
  fputs(text ? "\"" : "NULL", file);
  for (n = 0; text && text[n] && n < $WIDTH; n++) fputc(text[n] == '\n' ? ' ' : text[n], file);
  fputs(text ? "\"" : "", file);
}
__attribute__((unused)) static long $NAME_lines(void) {
  FILE *file = fopen("$PATH", "r");
  long c, lines = 0;
  while (file && (c = fgetc(file)) != EOF) lines += c == '\n';
  if (file) fclose(file);
  return lines;
}
`
