/* Matching the names of a job's nodes to a network's hosts. It never asks DNS. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "network/wiring.h"

enum {
  NO_HOST = -1,
  SEVERAL_HOSTS = -2
};

/* The hosts under their names in lower case, and again without their domains. */
typedef struct {
  dart_intern_t keys;
  struct {
    int32_t whole, shortened; /* a host, or one of the two values above */
  } * hosts;
} aliases_t;

typedef struct {
  char text[DART_LIMIT_HOST_NAME_BYTES + 1];
  size_t length, short_length;
} lowered_t;

static lowered_t lower_case(const char *name) {
  lowered_t lowered = {.length = strnlen(name, DART_LIMIT_HOST_NAME_BYTES)};
  for (size_t i = 0; i < lowered.length; i++)
    lowered.text[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
  const bool is_address = name[strspn(name, "0123456789.")] == '\0';
  lowered.short_length = is_address ? lowered.length : strcspn(lowered.text, ".");
  return lowered;
}

static dart_ret_t add_alias(aliases_t *aliases, const char *key, size_t length, bool is_whole,
                            int32_t host) {
  const int32_t known = aliases->keys.count;
  int32_t number = 0;
  DART_TRY(dart_intern_add(&aliases->keys, key, length, &number));
  if (number == known)
    aliases->hosts[number].whole = aliases->hosts[number].shortened = NO_HOST;
  int32_t *slot = is_whole ? &aliases->hosts[number].whole : &aliases->hosts[number].shortened;
  *slot = *slot == NO_HOST ? host : SEVERAL_HOSTS;
  return DART_OK;
}

static dart_ret_t index_aliases(aliases_t *aliases, const dart_intern_t *names) {
  aliases->hosts = dart_array_new(2 * (int64_t)names->count, sizeof *aliases->hosts);
  if (!aliases->hosts)
    return DART_ERR_NOMEM;
  for (int32_t host = 0; host < names->count; host++) {
    const lowered_t name = lower_case(dart_intern_key(names, host));
    DART_TRY(add_alias(aliases, name.text, name.length, true, host));
    if (name.short_length < name.length)
      DART_TRY(add_alias(aliases, name.text, name.short_length, false, host));
  }
  return DART_OK;
}

/* Two names in different domains never match: only one side may leave its domain out. */
static int32_t find_alias(const aliases_t *aliases, const char *wanted) {
  const lowered_t name = lower_case(wanted);
  int32_t number = dart_intern_find(&aliases->keys, name.text, name.length);
  if (number >= 0)
    return aliases->hosts[number].whole != NO_HOST ? aliases->hosts[number].whole
                                                   : aliases->hosts[number].shortened;
  number = dart_intern_find(&aliases->keys, name.text, name.short_length);
  return number >= 0 ? aliases->hosts[number].whole : NO_HOST;
}

static dart_ret_t find_host(const dart_network_t *network, const char *name, aliases_t *aliases,
                            int32_t *host) {
  *host = dart_intern_find(&network->host_names, name, strlen(name));
  if (*host >= 0)
    return DART_OK;
  if (!aliases->hosts)
    DART_TRY(index_aliases(aliases, &network->host_names));
  *host = find_alias(aliases, name);
  if (*host == NO_HOST)
    return DART_FAIL(DART_ERR_NOTFOUND, "%s: the network has no host '%s'", network->origin, name);
  if (*host == SEVERAL_HOSTS)
    return DART_FAIL(DART_ERR_NOTFOUND, "%s: the name '%s' fits several of the network's hosts",
                     network->origin, name);
  return DART_OK;
}

dart_ret_t dart_network_find_hosts(const dart_network_t *network, const char *const *names,
                                   int32_t count, int32_t *hosts) {
  aliases_t aliases = {0};
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; result == DART_OK && i < count; i++)
    result = find_host(network, names[i], &aliases, &hosts[i]);
  dart_intern_release(&aliases.keys);
  free(aliases.hosts);
  return result;
}

/* The hosts of these names, or the first ones if `names` is NULL. */
static dart_ret_t select_hosts(const dart_network_t *network, const char *const *names,
                               int32_t count, dart_network_t **part) {
  *part = NULL;
  if (!names && count > network->num_hosts && network->kind != DART_NETWORK_FLAT)
    return DART_FAIL(DART_ERR_NOTFOUND, "%s: the network has %d hosts, and the job has %d nodes",
                     network->origin, network->num_hosts, count);
  int32_t *hosts = NULL;
  DART_TRY(DART_ALLOC(hosts, count));
  for (int32_t i = 0; i < count; i++)
    hosts[i] = i;
  dart_ret_t result = names ? dart_network_find_hosts(network, names, count, hosts) : DART_OK;
  if (result == DART_OK)
    result = dart_network_select(network, hosts, count, part);
  free(hosts);
  return result;
}

dart_ret_t dart_network_bind(const dart_network_t *network, const char *const *names, int32_t count,
                             dart_network_t **bound) {
  const bool has_names = network->host_names.count > 0;
  if (has_names || network->num_hosts != count)
    return select_hosts(network, has_names ? names : NULL, count, bound);
  *bound = dart_network_retain(network);
  return DART_OK;
}

dart_ret_t dart_network_name_hosts(const dart_network_t *network, const char *const *names,
                                   dart_network_t **named) {
  DART_TRY(select_hosts(network, NULL, network->num_hosts, named));
  dart_ret_t result = DART_OK;
  for (int32_t host = 0, number = 0; result == DART_OK && host < network->num_hosts; host++) {
    result = dart_host_names_add(&(*named)->host_names, names[host], &number);
    if (result == DART_OK && number != host)
      result = DART_FAIL(DART_ERR_INVAL,
                         "two nodes are called '%s', so a network file cannot tell them apart",
                         names[host]);
  }
  return dart_network_keep_if(result, named);
}
