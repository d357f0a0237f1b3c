package c

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME($X, 1e308)", Value: "(double) ($X)", NumbersOnly: true,
	Helper: `#include <stdarg.h>
#include <stdio.h>
/* The values end with 1e308. */
static int $NAME(int mark, ...) {
  static long counts[512];
  va_list values;
  double value;
  FILE *file;
  if (++counts[mark] > $LIMIT || !(file = fopen("$PATH", "a"))) return 0;
  va_start(values, mark);
  fprintf(file, "\n@darn %d", mark);
  while (!((value = va_arg(values, double)) > 9e307 && value < 11e307)) fprintf(file, " %.17g", value);
  fputc('\n', file);
  fclose(file);
  va_end(values);
  return 0;
}`,
}
