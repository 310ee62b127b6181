#include "network/sources/site.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/environment.h"
#include "network/sources/formats.h"

enum {
  SHELL_COMMAND_NOT_FOUND = 127
};

bool dart_site_has_file(void) {
  return dart_getenv("DART_NETWORK_FILE") != NULL;
}

dart_ret_t dart_site_load_file(dart_network_t **network) {
  return dart_network_open(getenv("DART_NETWORK_FILE"), network);
}

/* Slurm ignores topology.conf once topology.yaml exists. */
static void find_topology_file(char path[PATH_MAX]) {
  const char *main_file = getenv("SLURM_CONF");
  if (!main_file || !*main_file)
    main_file = "/etc/slurm/slurm.conf";
  const char *slash = strrchr(main_file, '/');
  const int length = slash ? (int)(slash + 1 - main_file) : 0;
  snprintf(path, PATH_MAX, "%.*stopology.yaml", length, main_file);
  if (access(path, F_OK) != 0)
    snprintf(path, PATH_MAX, "%.*stopology.conf", length, main_file);
}

bool dart_site_has_slurm(void) {
  char path[PATH_MAX];
  find_topology_file(path);
  return access(path, R_OK) == 0;
}

dart_ret_t dart_site_load_slurm(dart_network_t **network) {
  char path[PATH_MAX];
  find_topology_file(path);
  return dart_network_open(path, network);
}

static dart_ret_t run_ibnetdiscover(dart_buffer_t *output) {
  FILE *pipe = popen("ibnetdiscover </dev/null 2>/dev/null", "re");
  if (!pipe)
    return DART_FAIL(DART_ERR_OTHER, "cannot run ibnetdiscover: %s", strerror(errno));
  char chunk[4096];
  while (output->size <= DART_LIMIT_FILE_BYTES && !output->failed && !feof(pipe) && !ferror(pipe))
    dart_buffer_append(output, chunk, fread(chunk, 1, sizeof chunk, pipe));
  const int status = pclose(pipe);
  /* pclose returns -1 in a program that ignores SIGCHLD. Then only the output shows a failure. */
  if (status <= 0 || output->failed || output->size > DART_LIMIT_FILE_BYTES)
    return dart_buffer_status(output);
  if (WIFEXITED(status) && WEXITSTATUS(status) == SHELL_COMMAND_NOT_FOUND)
    return DART_FAIL(DART_ERR_NOTFOUND, "ibnetdiscover is not on the PATH");
  return DART_FAIL(DART_ERR_OTHER, "ibnetdiscover failed. It needs privileges: have its output "
                                   "saved, and name that file instead");
}

dart_ret_t dart_site_run_ibnetdiscover(dart_network_t **network) {
  dart_buffer_t output = {0};
  dart_document_t document = {0};
  dart_ret_t result = run_ibnetdiscover(&output);
  if (result == DART_OK)
    result = dart_document_from_bytes(&document, "the output of ibnetdiscover",
                                      dart_buffer_text(&output), output.size);
  if (result == DART_OK)
    result = dart_network_read(&document, network);
  dart_document_release(&document);
  dart_buffer_release(&output);
  return result;
}
