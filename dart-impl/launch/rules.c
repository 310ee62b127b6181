#include "launch/rules.h"

void dart_rule_format(dart_rule_t rule, dart_buffer_t *text) {
  static const char *const words[] = {"default", "none", "slot", "node", "seq"};
  if (rule.way == DART_WAY_LIST)
    dart_buffer_printf(text, "user:%s", rule.list);
  else if (rule.way == DART_WAY_PPR)
    dart_buffer_printf(text, "ppr:%d:%s", rule.count, dart_object_names[rule.object]);
  else if (rule.way != DART_WAY_OBJECT)
    dart_buffer_append_text(text, words[rule.way]);
  else
    dart_buffer_append_text(text, rule.object == DART_OBJECT_NODE ? "machine"
                                                                  : dart_object_names[rule.object]);
  if (rule.way == DART_WAY_OBJECT && rule.count > 1)
    dart_buffer_printf(text, ":%d", rule.count);
}
