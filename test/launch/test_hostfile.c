#include "launch/hosts/hostfile.h"

#include <stdio.h>
#include <string.h>

#include "base/hostlist.h"
#include "launch/launcher.h"
#include "support/test.h"

static dart_ret_t read_bytes(dart_hostfile_t *file, const char *bytes, size_t size) {
  dart_document_t document;
  assert_ok(dart_document_from_bytes(&document, "F", bytes, size));
  const dart_ret_t result = dart_hostfile_read(file, &document);
  dart_document_release(&document);
  return result;
}

/* Compares the entries with words such as "user@name:slots/ceiling", and releases the file. */
static void expect_entries(dart_hostfile_t *file, const char *expected) {
  dart_buffer_t text = {0};
  for (int32_t i = 0; i < file->num_entries; i++) {
    const dart_host_entry_t *entry = &file->entries[i];
    dart_buffer_append_text(&text, i > 0 ? " " : "");
    if (entry->user >= 0)
      dart_buffer_printf(&text, "%s@", dart_intern_key(&file->texts, entry->user));
    dart_buffer_append_text(&text, dart_hostfile_name(file, i));
    if (entry->slots >= 0)
      dart_buffer_printf(&text, ":%d", entry->slots);
    if (entry->max_slots >= 0)
      dart_buffer_printf(&text, "/%d", entry->max_slots);
  }
  assert_string_equal(dart_buffer_text(&text), expected);
  dart_buffer_release(&text);
  dart_hostfile_release(file);
}

/* `words` is NULL where the launcher reads the file as we do. */
static void expect_warning(const dart_hostfile_t *file, const char *name, const char *words) {
  const dart_launcher_t *launcher = dart_launcher_find(name);
  dart_buffer_t warnings = {0};
  assert_ok(
      dart_quirks_judge(&file->quirks, "F", launcher->title, launcher->quirks, false, &warnings));
  const char *text = dart_buffer_text(&warnings);
  if (words ? !strstr(text, words) : *text != '\0')
    test_fail_at(__FILE__, __LINE__, "expected '%s', got '%s'", words ? words : "", text);
  assert_int_equal(
      dart_quirks_judge(&file->quirks, "F", launcher->title, launcher->quirks, true, &warnings),
      words ? DART_ERR_INVAL : DART_OK);
  dart_buffer_release(&warnings);
}

static void reads_each_dialect(void **state) {
  (void)state;
  static const struct {
    const char *text, *entries, *openmpi, *hydra;
  } cases[] = {
      {"a\nb\n\n# c\na", "a b a", NULL, NULL},
      {"a slots=2 max_slots=4\nb\tcpu = 3 #x\n", "a:2/4 b:3", NULL, "F:1: warning: Hydra refuses"},
      {"a max-slots=3\n", "a/3", NULL, "'max-slots=3'"},
      {"a\nb slots=2 maxslots=2\n", "a b:2/2",
       "F:2: warning: Open MPI refuses 'maxslots=2'; write max_slots=", "'slots=2'"},
      {"a:2\nb:1 user=me\n", "a:2 me@b:1", "'a:2'; write HOST slots=N", NULL},
      {"a:2 binding=user:0,1\n", "a:2", "'binding=user:0,1'", NULL},
      {"a : 2\n", "a:2", "'a : 2'", "spaces in 'a : 2'"},
      {"a:0\nb\n", "a:0 b", "'a:0'", "crash"},
      {"me@a port=22\n", "me@a", NULL, "'port=22'"},
      {"a SLOTS=2\n", "a:2", "capitals in 'SLOTS=2'", "'SLOTS=2'"},
      {"a\r\nb\r\n", "a b", "F:1: warning: Open MPI refuses the CRLF", NULL},
      {"\xef\xbb\xbfn1\n", "n1", "byte order mark", "byte order mark"},
      {"a\xc2\xa0slots=2\n", "a:2", "no-break", "no-break"},
      {"a // x\n/* b\nc */ d\n", "a d", NULL, "'// x'"},
      {"a b slots=2 c:3,d\n", "a b:2 c:3 d", "one host a line", "one host a line"},
      {"n[08-10],x slots=2\n", "n08:2 n09:2 n10:2 x:2", "'n[08-10]'", "'n[08-10]'"},
      {"a slots=2,max_slots=4\n", "a:2/4", "comma in 'a slots=2,max_slots=4'", "comma"},
      {"a,\nb\n", "a b", "F:1: warning: Open MPI refuses or misreads the comma in 'a,'", "'a,'"},
      {"a\n,b\n", "a b", "F:2: warning: Open MPI refuses or misreads the comma", "',b'"},
      {"n[1-3]\n^n2\nm\n", "n1 n3 m", "'^n2'", "'^n2'"},
      {"a 4 all.q@a UNDEFINED\nb 2 all.q@b 0,0:0,1\n", "a:4 b:2", "'a 4'", "'b 2'"},
      {"a 4 b 2\n", "a:4 b:2", "'a 4'", "'a 4'"},
      {"a 2 b\nc 1 me@d e\n", "a:2 b c:1 me@d e", "'a 2'", "'a 2'"},
      {"a.x 2 short@a <NULL> b 1 all.q\nc 3 fast UNDEFINED\n", "a.x:2 b:1 c:3", "'a.x 2'", "'c 3'"},
      {"a*2\nn[1-2]*3,b\n", "a:2 n1:3 n2:3 b", "Slurm's count in 'a*2'", "Slurm's count in 'a*2'"},
      {"a:2:mlx5_0\nb:1:mlx5_1:2 user=me\n", "a:2 me@b:1", "'a:2:mlx5_0'", NULL},
      {"[2001:db8::1]:2\nme@[::1] slots=3\n", "2001:db8::1:2 me@::1:3",
       "the address '[2001:db8::1]:2'", "the address"},
      {"10.0.0.1 fe80::1\n", "10.0.0.1 fe80::1", "'fe80::1'", "'fe80::1'"},
      {"a_b\n", "a_b", "underscore", NULL},
      {"$(x)\n-y\n", "$(x) -y", "'$(x)'", "'-y'"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_hostfile_t file;
    assert_ok(read_bytes(&file, cases[i].text, strlen(cases[i].text)));
    expect_warning(&file, "openmpi", cases[i].openmpi);
    expect_warning(&file, "hydra", cases[i].hydra);
    expect_entries(&file, cases[i].entries);
  }
}

static void reads_utf16(void **state) {
  (void)state;
  static const char bytes[] = {'\xff', '\xfe', 'a', 0, ':', 0, '2', 0, '\n', 0};
  dart_hostfile_t file;
  assert_ok(read_bytes(&file, bytes, sizeof bytes));
  assert_int_equal(file.dialect, DART_DIALECT_COLON);
  expect_warning(&file, "hydra", "F:1: warning: Hydra cannot read the encoding");
  expect_entries(&file, "a:2");
}

static void sums_up_repeated_warnings(void **state) {
  (void)state;
  dart_buffer_t text = {0};
  for (int i = 0; i < DART_QUIRKS_KEPT + 5; i++)
    dart_buffer_printf(&text, "n%d:2\n", i);
  dart_hostfile_t file;
  assert_ok(read_bytes(&file, text.data, text.size));
  expect_warning(&file, "openmpi", "likewise on 5 more lines");
  dart_hostfile_release(&file);
  dart_buffer_release(&text);
}

static void refuses_nonsense(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"# nothing\n", "F names no host"},
      {"a\nb slots=two\n", "F:2: 'slots=two': the count must be a whole number"},
      {"a slots=\n", "F:1: 'slots='"},
      {"a slots=+1\n", "no sign"},
      {"a:-1\n", "F:1: 'a:-1': the count must be at least 0"},
      {"a:2.5\n", "whole number"},
      {"a:99999999999999999999\n", "limit of 65536"},
      {"a slots=3 max_slots=2\n", "below the host's 3 slots"},
      {"a:2 slots=2\n", "second value"},
      {"a slot=2\n", "unknown field 'slot='"},
      {"slots=2\n", "no host name"},
      {":2\n", "name is missing"},
      {"a;b@c\n", "no user name"},
      {"a\x01\n", "not text"},
      {"a\n/* b\n", "F:2: the comment"},
      {"n[3-1]\n", "backwards"},
      {"n[1-2\n", "never closed"},
      {"n[1-9999]x[1-9999]\n", "limit of 1048576 hosts"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_hostfile_t file;
    assert_fails(read_bytes(&file, cases[i][0], strlen(cases[i][0])), DART_ERR_INVAL, cases[i][1]);
    dart_hostfile_release(&file);
  }
}

static void reads_lists(void **state) {
  (void)state;
  dart_hostfile_t file;
  assert_ok(dart_hostfile_from_list(&file, "--hosts", "a,n[1-2]:3,r[1-2]s[1-2]t[1,3]"));
  expect_warning(&file, "openmpi", NULL);
  expect_entries(&file, "a n1:3 n2:3 r1s1t1 r1s1t3 r2s1t1 r2s1t3 r1s2t1 r1s2t3 r2s2t1 r2s2t3");
}

static void folds_lists(void **state) {
  (void)state;
  static const char *const names[] = {"n08", "n09", "n10", "n12", "n012", "login", "a1x", "a2x"};
  dart_buffer_t list = {0};
  dart_hostlist_fold(names, DART_COUNT_OF(names), &list);
  assert_string_equal(list.data, "n[08-10,12,012],login,a[1-2]x");
  dart_hostfile_t file;
  assert_ok(dart_hostfile_from_list(&file, "list", list.data));
  expect_entries(&file, "n08 n09 n10 n12 n012 login a1x a2x");
  dart_buffer_release(&list);
}

static void expect_allocation(const char *variable, const char *value, const char *entries) {
  setenv(variable, value, 1);
  dart_hostfile_t file;
  assert_ok(dart_hostfile_from_scheduler(&file));
  expect_warning(&file, "openmpi", NULL);
  expect_entries(&file, entries);
}

/* Each variable outranks those before it. */
static void reads_allocations(void **state) {
  (void)state;
  const char *columns = test_write_file("sge", "a 4 q@a <NULL>\nb 1 q@b <NULL>\n");
  const char *ranks = test_write_file("ranks", "a\nb\na\n");
  static const char *const variables[] = {
      "SLURM_HOSTFILE",       "SLURM_JOB_NODELIST",      "SLURM_NODELIST",
      "SLURM_TASKS_PER_NODE", "SLURM_JOB_CPUS_PER_NODE", "PBS_NODEFILE",
      "LSB_DJOB_HOSTFILE",    "LSB_MCPU_HOSTS",          "LSB_HOSTS",
      "PE_HOSTFILE"};
  for (size_t i = 0; i < DART_COUNT_OF(variables); i++)
    unsetenv(variables[i]);
  dart_hostfile_t file;
  assert_fails(dart_hostfile_from_scheduler(&file), DART_ERR_NOTFOUND, "no Slurm");
  expect_allocation("PE_HOSTFILE", columns, "a:4 b:1");
  expect_allocation("LSB_HOSTS", "c c d", "c:1 c:1 d:1");
  expect_allocation("LSB_MCPU_HOSTS", "c 2 d 8 ", "c:2 d:8");
  expect_allocation("LSB_DJOB_HOSTFILE", ranks, "a:1 b:1 a:1");
  expect_allocation("PBS_NODEFILE", test_write_file("pbs", "p\n"), "p:1");
  expect_allocation("SLURM_JOB_NODELIST", "n[1-2],x", "n1 n2 x");
  expect_allocation("SLURM_JOB_CPUS_PER_NODE", "8(x3)", "n1:8 n2:8 x:8");
  expect_allocation("SLURM_TASKS_PER_NODE", "2(x2),1", "n1:2 n2:2 x:1");
  static const char *const bad_counts[][2] = {
      {"2(x2)", "does not fit"}, {"2(x4)", "does not fit"}, {"2(3)", "must look"},
      {"2(x3", "must look"},     {"99999(x3)", "limit"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(bad_counts); i++) {
    setenv("SLURM_TASKS_PER_NODE", bad_counts[i][0], 1);
    assert_fails(dart_hostfile_from_scheduler(&file), DART_ERR_INVAL, bad_counts[i][1]);
    dart_hostfile_release(&file);
  }
  expect_allocation("SLURM_HOSTFILE", ranks, "a:1 b:1 a:1");
  setenv("SLURM_HOSTFILE", "/nonexistent", 1);
  assert_fails(dart_hostfile_from_scheduler(&file), DART_ERR_INVAL, "SLURM_HOSTFILE: ");
  dart_hostfile_release(&file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reads_each_dialect),
      cmocka_unit_test(reads_utf16),
      cmocka_unit_test(sums_up_repeated_warnings),
      cmocka_unit_test(refuses_nonsense),
      cmocka_unit_test(reads_lists),
      cmocka_unit_test(folds_lists),
      cmocka_unit_test(reads_allocations),
  };
  return cmocka_run_group_tests_name("hostfile", tests, NULL, NULL);
}
