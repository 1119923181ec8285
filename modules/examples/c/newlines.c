// A Cordon module in C, with no SDK and no C library. docs/abi.md describes the
// calling convention.
//
//   clang --target=wasm32 -O2 -nostdlib -Wl,--no-entry -o newlines.wasm newlines.c
//   cordon module build newlines.wasm
//   cordon module add newlines.wasm --grant files.read

#define IMPORT(name) __attribute__((import_module("cordon"), import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))

IMPORT("take") void take(void *into);
IMPORT("finish") void finish(const void *result, int size, int failed);
IMPORT("files_read") int files_read(const void *request, int size);

static const char manifest[] =
    "{\"format\":1,\"tools\":[{\"name\":\"count_newlines\",\"description\":\"Count the newlines in a text file.\","
    "\"params\":[{\"name\":\"path\",\"type\":\"string\",\"description\":\"File to read\",\"required\":true}]}]}";

static const char too_long[] = "{\"code\":\"too large\",\"message\":\"the path is too long\"}";

enum { MAX_INPUT = 16 << 10, CHUNK = 256 << 10 };

// `in` is the host's last message, and `out` the one being written. A reply is
// a chunk and a header, which holds a path that may be longer than the one sent.
static char in[2 * CHUNK], out[2 * MAX_INPUT];
static int in_size, out_size;

static void put(const char *text) {
  while (*text) out[out_size++] = *text++;
}

static void put_number(long long n) {
  if (n > 9) put_number(n / 10);
  out[out_size++] = '0' + n % 10;
}

// body returns what follows the message's header line.
static const char *body(void) {
  const char *at = in;
  while (at < in + in_size && *at++ != '\n') {}
  return at;
}

// field returns what follows some text in the header, or null. A quote inside a
// JSON string is escaped, so text that starts with one can only match a key.
static const char *field(const char *text) {
  for (const char *at = in, *end = body(); at < end; at++) {
    int i = 0;
    while (text[i] && at[i] == text[i]) i++;
    if (!text[i]) return at + i;
  }
  return 0;
}

static void receive(int size) {
  if (size >= (int)sizeof in) __builtin_trap();
  take(in);
  in[in_size = size] = 0;
}

// ask sends `out` to files_read. An error becomes the tool's own, as it is.
static int ask(void) {
  int size = files_read(out, out_size);
  receive(size < 0 ? -size : size);
  out_size = 0;
  if (size < 0) finish(in, in_size, 1);
  return size >= 0;
}

EXPORT("cordon_manifest") void cordon_manifest(int unused) {
  (void)unused;
  finish(manifest, sizeof manifest - 1, 0);
}

EXPORT("cordon_call") void cordon_call(int size) {
  if (size > MAX_INPUT) {
    finish(too_long, sizeof too_long - 1, 1);
    return;
  }
  // The gate has checked the arguments, so the body is {"path":"..."}.
  receive(size);
  put("{\"text\":true,\"keep\":true,");
  put(body() + 1);
  if (!ask()) return;
  int handle = 0;
  for (const char *digit = field("\"handle\":"); '0' <= *digit && *digit <= '9'; digit++) handle = handle * 10 + *digit - '0';

  long long offset = 0, newlines = 0;
  do {
    put("{\"handle\":"), put_number(handle), put(",\"offset\":"), put_number(offset), put(",\"length\":"), put_number(CHUNK), put("}");
    if (!ask()) return;
    for (const char *at = body(); at < in + in_size; at++, offset++) newlines += *at == '\n';
  } while (!field("\"eof\":true"));

  put("{\"newlines\":"), put_number(newlines), put(field("\"cut\":") ? ",\"partial\":\"the file is damaged\"}" : "}");
  finish(out, out_size, 0);
}
