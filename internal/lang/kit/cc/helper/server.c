/* A fork server, linked into the program under test. It takes over before main
 * and forks once for each request; the protocol is that of cases.Set.Remote.
 * It never calls malloc, so each child finds the heap as a fresh process would. */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "prelude.h"

enum {
  REQUESTS = 100, /* descriptors */
  REPLIES = 101,
  MAX_FIELDS = 8,
  MAX_RIVALS = 256,
  /* Watching rivals stops here, before it eats into the candidate's budget. */
  MAX_RIVAL_EVALUATIONS = 8192,
  MAX_STDERR = 16384,
  STDIO_BLOCK = 4096,
};

enum { VERB, CANDIDATE, INPUT, EXPECTED, BUDGET, MAX_OUTPUT, MODE };

struct text {
  char *data;
  size_t size, capacity;
};

struct message {
  struct text body, fields[MAX_FIELDS];
};

/* What the server reads after a child has ended, however it ended. */
struct shared {
  int rivals[MAX_RIVALS];
  int rival_count;
  int evaluating_rival;
  char hits[];
};

darn_int darn_variant, darn_watching;
volatile char *darn_hits;

static struct shared *shared;
static size_t probe_count;
static struct text out, err;

static void require(int ok, const char *what) {
  if (!ok) {
    perror(what);
    _exit(70);
  }
}

static void *map(size_t size, int sharing) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANON, -1, 0);
  require(memory != MAP_FAILED, "mmap");
  return memory;
}

static void reserve(struct text *text, size_t capacity) {
  if (capacity <= text->capacity) return;
  char *data = map(2 * capacity, MAP_PRIVATE);
  if (text->data) {
    memcpy(data, text->data, text->size);
    munmap(text->data, text->capacity);
  }
  text->data = data;
  text->capacity = 2 * capacity;
}

static ssize_t read_more(int fd, struct text *text) {
  reserve(text, text->size + 65536);
  ssize_t n = read(fd, text->data + text->size, 65536);
  if (n > 0) text->size += (size_t)n;
  return n;
}

/* Reads one message. darn never sends the next before it has its reply. */
static void receive(struct message *message) {
  struct text *body = &message->body;
  body->size = 0;
  while (!body->size || !memchr(body->data, '\n', body->size))
    if (read_more(REQUESTS, body) <= 0) _exit(0);
  char *at = body->data;
  size_t total = 0;
  int count = 0;
  while (*at != '\n' && count < MAX_FIELDS) total += message->fields[count++].size = strtoul(at, &at, 10);
  size_t offset = (size_t)(at + 1 - body->data);
  while (body->size < offset + total)
    if (read_more(REQUESTS, body) <= 0) _exit(0);
  for (int i = 0; i < count; offset += message->fields[i++].size) message->fields[i].data = body->data + offset;
}

static struct text word(const char *string) { return (struct text){(char *)string, strlen(string), 0}; }

static int equals(struct text text, const char *string) {
  return text.size == strlen(string) && !memcmp(text.data, string, text.size);
}

static void send_message(const struct text *fields, int count) {
  char header[MAX_FIELDS * 24];
  struct iovec parts[MAX_FIELDS + 1] = {{header, 0}};
  for (int i = 0; i < count; i++) {
    size_t used = parts[0].iov_len;
    parts[0].iov_len += (size_t)snprintf(header + used, sizeof header - used, "%zu%c", fields[i].size, i + 1 < count ? ' ' : '\n');
    parts[i + 1] = (struct iovec){fields[i].data, fields[i].size};
  }
  require(writev(REPLIES, parts, count + 1) >= 0, "writev");
}

/* Takes the next of the numbers in text. */
static long take_number(struct text *text) {
  long n = 0;
  while (text->size > 0) {
    char c = *text->data++;
    text->size--;
    if (c == ' ') break;
    n = 10 * n + (c - '0');
  }
  return n;
}

darn_int darn_again(darn_int *value) {
  static int leader, leader_value, next, evaluations;
  if (!shared->evaluating_rival) {
    leader = darn_variant;
    leader_value = *value;
    next = 0;
  } else if (*value == leader_value) {
    next++;
  } else {
    shared->rivals[next] = shared->rivals[--shared->rival_count];
  }
  if (++evaluations > MAX_RIVAL_EVALUATIONS) shared->rival_count = 0;
  shared->evaluating_rival = next < shared->rival_count;
  darn_variant = shared->evaluating_rival ? shared->rivals[next] : leader;
  darn_watching = shared->rival_count;
  *value = leader_value;
  return shared->evaluating_rival;
}

static int doomed(void) {
  static struct message answer;
  send_message((struct text[]){word("partial"), out}, 2);
  receive(&answer);
  return equals(answer.fields[VERB], "stop");
}

/* Gathers a child's output, and returns 1 if it must be stopped as wrong. */
static int collect(int out_fd, int err_fd, struct text *request) {
  struct pollfd pipes[] = {{out_fd, POLLIN, 0}, {err_fd, POLLIN, 0}};
  struct text expected = request[EXPECTED];
  size_t max_output = (size_t)take_number(&request[MAX_OUTPUT]), asked = 0;
  int quick = equals(request[MODE], "quick");
  out.size = err.size = 0;
  while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
    if (out.size > max_output) return 1;
    int suspect = quick && out.size > 2 * asked && (out.size > expected.size || memcmp(out.data, expected.data, out.size));
    /* Most children print once and end, which is sooner than asking. */
    if ((suspect && out.size >= STDIO_BLOCK) || poll(pipes, 2, suspect ? 1 : -1) == 0) {
      asked = out.size;
      if (doomed()) return 1;
      continue;
    }
    if (pipes[0].revents && read_more(out_fd, &out) <= 0) pipes[0].fd = -1;
    if (pipes[1].revents && read_more(err_fd, &err) <= 0) pipes[1].fd = -1;
    if (err.size > MAX_STDERR) err.size = MAX_STDERR;
  }
  return 0;
}

static const char *signal_name(int number) {
  switch (number) {
    case SIGPROF:
    case SIGALRM: return "timeout";
    case SIGSEGV: return "SIGSEGV";
    case SIGABRT: return "SIGABRT";
    case SIGFPE: return "SIGFPE";
    case SIGBUS: return "SIGBUS";
    case SIGILL: return "SIGILL";
    default: return "a signal";
  }
}

/* The last field holds the probes' bytes, or else the rivals that never
 * differed, or "spoilt" if a rival rather than the candidate crashed. */
static void report(pid_t child, int stopped) {
  int status;
  struct rusage usage;
  if (stopped) kill(child, SIGKILL);
  require(wait4(child, &status, 0, &usage) == child, "wait4");
  char code[16], cpu[24], rivals[MAX_RIVALS * 12] = "";
  snprintf(code, sizeof code, "%d", stopped || !WIFEXITED(status) ? 0 : WEXITSTATUS(status));
  snprintf(cpu, sizeof cpu, "%lld",
           (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000LL + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  size_t used = 0;
  for (int i = 0; i < shared->rival_count && i < MAX_RIVALS; i++)
    used += (size_t)snprintf(rivals + used, sizeof rivals - used, "%d ", shared->rivals[i]);
  int crashed = !stopped && WIFSIGNALED(status);
  struct text extra = word(crashed && shared->evaluating_rival ? "spoilt" : rivals);
  if (probe_count) extra = (struct text){shared->hits, probe_count, 0};
  send_message((struct text[]){word("done"), word(crashed ? signal_name(WTERMSIG(status)) : code), word(cpu), out, err, extra}, 6);
}

/* A candidate is a variant's number, then those of the rivals to watch. */
static void prepare(struct text *request) {
  darn_variant = (int)take_number(&request[CANDIDATE]);
  shared->rival_count = shared->evaluating_rival = 0;
  while (request[CANDIDATE].size && shared->rival_count < MAX_RIVALS)
    shared->rivals[shared->rival_count++] = (int)take_number(&request[CANDIDATE]);
  darn_watching = shared->rival_count;
  memset(shared->hits, 0, probe_count);
  struct text input = request[INPUT];
  require(pwrite(0, input.data, input.size, 0) == (ssize_t)input.size && ftruncate(0, (off_t)input.size) == 0 &&
              lseek(0, 0, SEEK_SET) == 0, "writing the input");
}

static void become_child(const int *out_pipe, const int *err_pipe, long budget) {
  dup2(out_pipe[1], 1);
  dup2(err_pipe[1], 2);
  int unused[] = {out_pipe[0], out_pipe[1], err_pipe[0], err_pipe[1], REQUESTS, REPLIES};
  for (size_t i = 0; i < sizeof unused / sizeof *unused; i++) close(unused[i]);
  struct itimerval cpu = {{0, 0}, {budget / 1000000, (int)(budget % 1000000)}};
  setitimer(ITIMER_PROF, &cpu, NULL);
  if (budget) alarm((unsigned)(2 + 4 * budget / 1000000));
  errno = 0;
}

static __attribute__((noinline)) void serve(void) {
  static struct message message;
  require(lseek(0, 0, SEEK_CUR) == 0, "a static initialiser read the input");
  for (;;) {
    receive(&message);
    struct text *request = message.fields;
    if (!equals(request[VERB], "run")) {
      send_message((struct text[]){word("ready")}, 1);
      continue;
    }
    prepare(request);
    int out_pipe[2], err_pipe[2];
    require(pipe(out_pipe) == 0 && pipe(err_pipe) == 0, "pipe");
    pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) {
      become_child(out_pipe, err_pipe, take_number(&request[BUDGET]));
      return;
    }
    close(out_pipe[1]);
    close(err_pipe[1]);
    report(child, collect(out_pipe[0], err_pipe[0], request));
    close(out_pipe[0]);
    close(err_pipe[0]);
  }
}

/* Serving far down the stack leaves main's part of it untouched, so that an
 * uninitialised variable tends to hold what it would in a fresh process. */
void darn_serve(void) {
  volatile char *gap = alloca(256 << 10);
  *gap = 0;
  serve();
  *gap = 0;
}

void darn_finish(darn_int status) {
  fflush(NULL);
  _exit(status);
}

__attribute__((constructor(101))) static void start(void) {
  require(dup2(0, REQUESTS) >= 0 && dup2(1, REPLIES) >= 0 && dup2(2, 1) >= 0, "dup2");
  close(0);
  require(open(getenv("DARN_INPUT"), O_RDWR | O_CREAT | O_TRUNC, 0600) == 0 && pwrite(0, "\n", 1, 0) == 1, "opening the input");
  struct text probes = word(getenv("DARN_PROBES"));
  probe_count = (size_t)take_number(&probes);
  shared = map(sizeof *shared + probe_count, MAP_SHARED);
  darn_hits = shared->hits;
  if (!getenv("DARN_SERVE_FROM_MAIN")) darn_serve();
}
