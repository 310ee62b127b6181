#include "hardware/pages.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

/* The kernel's MPOL_ numbers, which older headers do not all have. */
enum {
  POLICY_PREFERRED = 1,
  POLICY_INTERLEAVE = 3,
  POLICY_PREFERRED_MANY = 5,
  ASK_NODE_OF_ADDRESS = 3
};

enum {
  WORD_BITS = CHAR_BIT * sizeof(unsigned long)
};

dart_ret_t dart_pages_map(size_t bytes, void **pages) {
  void *mapped = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return DART_FAIL(DART_ERR_NOMEM, "cannot allocate %zu bytes: %s", bytes, strerror(errno));
  *pages = mapped;
  return DART_OK;
}

dart_ret_t dart_pages_unmap(void *pages, size_t bytes) {
  if (munmap(pages, bytes) != 0)
    return DART_FAIL(DART_ERR_INVAL, "cannot free %zu bytes at %p: %s", bytes, pages,
                     strerror(errno));
  return DART_OK;
}

dart_ret_t dart_pages_forbid_writes(void *pages, size_t bytes) {
  if (mprotect(pages, bytes, PROT_READ) != 0)
    return DART_FAIL(errno == ENOMEM ? DART_ERR_NOMEM : DART_ERR_OTHER,
                     "cannot make %zu bytes read-only: %s", bytes, strerror(errno));
  return DART_OK;
}

static bool set_policy(void *pages, size_t bytes, long policy, const unsigned long *nodes) {
  return syscall(SYS_mbind, pages, bytes, policy, nodes, DART_LIMIT_MEMORIES + 1UL, 0UL) == 0;
}

bool dart_pages_place(void *pages, size_t bytes, const dart_cpuset_t *memories, bool interleaves) {
  unsigned long nodes[DART_LIMIT_MEMORIES / WORD_BITS] = {0};
  DART_CPUSET_EACH(node, memories) {
    if (node >= DART_LIMIT_MEMORIES)
      return false;
    nodes[node / WORD_BITS] |= 1UL << node % WORD_BITS;
  }
  const long preferred = dart_cpuset_count(memories) > 1 ? POLICY_PREFERRED_MANY : POLICY_PREFERRED;
  if (!interleaves && set_policy(pages, bytes, preferred, nodes))
    return true;
  /* Before Linux 5.15, only this policy names several nodes and still lets pages overflow. */
  return set_policy(pages, bytes, POLICY_INTERLEAVE, nodes);
}

/* Containers often forbid the NUMA system calls, but with one NUMA node the answer is known. */
static dart_ret_t find_only_node(int refusal, int *os_index) {
  dart_buffer_t text = {0};
  dart_cpuset_t nodes = {0};
  dart_ret_t result = dart_file_read_optional("/sys/devices/system/node/online", &text);
  if (result == DART_OK && text.size > 0)
    result = dart_cpuset_parse(&nodes, dart_trim(text.data));
  else if (refusal == ENOSYS) /* a kernel without NUMA */
    dart_cpuset_add(&nodes, 0);
  dart_buffer_release(&text);
  DART_TRY(result);
  if (dart_cpuset_count(&nodes) != 1)
    return DART_FAIL(DART_ERR_OTHER, "the system does not tell where a page is: %s",
                     strerror(refusal));
  *os_index = dart_cpuset_next(&nodes, -1);
  return DART_OK;
}

dart_ret_t dart_pages_locate(const void *address, int *os_index) {
  const uintptr_t page = (uintptr_t)address & ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
  unsigned char presence = 1;
  if (syscall(SYS_mincore, page, 1UL, &presence) != 0 && errno == ENOMEM)
    return DART_FAIL(DART_ERR_INVAL, "this process has no memory at %p", address);
  int node = -1;
  const bool has_answer = syscall(SYS_move_pages, 0L, 1UL, &page, NULL, &node, 0L) == 0;
  if (has_answer ? node < 0 : !(presence & 1))
    return DART_FAIL(DART_ERR_NOTFOUND,
                     "the page at %p is in no NUMA node: it is not written yet, or swapped out",
                     address);
  /* This call would bring an absent page in, so it is the second choice. */
  if (!has_answer &&
      syscall(SYS_get_mempolicy, &node, NULL, 0UL, page, (long)ASK_NODE_OF_ADDRESS) != 0)
    return find_only_node(errno, os_index);
  *os_index = node;
  return DART_OK;
}
