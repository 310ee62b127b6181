/* The help on the words of a plan. */
#include "launch/emit/forms.h"
#include "launch/launcher.h"

static const char options[] =
    "  --hostfile FILE    a host file of any dialect\n"
    "  --hosts LIST       hosts such as a:4,n[01-16]; with neither option, the allocation of\n"
    "                     Slurm, PBS, LSF or SGE, or else the launching host alone\n"
    "  -n N               the number of ranks (default: fill the slots)\n"
    "  --local HOST       the launching host (default: this one)\n"
    "  --topology [HOSTS=]FILE|SYNTHETIC\n"
    "                     the hardware of all hosts, or of some (default: this machine's)\n"
    "  --threads T        give each rank T cores of its own\n"
    "  --traffic FILE     order the ranks so that little of this recorded traffic leaves the "
    "hosts\n"
    "  --dims SIZES [--periodic[=FLAGS]]\n"
    "                     the same for a grid of ranks, such as 16x8x8; the last size is fastest\n"
    "  --fabric NETWORK, --effort max\n"
    "                     for those two: the switches or the torus, and a search of some seconds\n"
    "  --strict           refuse what the launcher would refuse or misread\n"
    "  --launcher NAME    one of those below (default: the first, or hydra for host:N)\n"
    "\n"
    "The launchers' flags take one dash or two, and their value after a space or '=':\n"
    "  all          -np N   -machinefile FILE   -x OMP_NUM_THREADS=T   -genv OMP_NUM_THREADS T\n";

dart_ret_t dart_plan_help(char **text_out) {
  DART_REQUIRE(text_out);
  dart_buffer_t text = {0};
  dart_buffer_append_text(&text, options);
  for (const dart_launcher_t *const *launcher = dart_launchers; *launcher; launcher++)
    if ((*launcher)->help)
      dart_buffer_printf(&text, "  %-13s%s\n", (*launcher)->name, (*launcher)->help);
  dart_buffer_append_text(
      &text, "Other variables, --mca, --report-bindings and the like go on to --emit command.\n"
             "An OBJECT is hwthread, core, l1cache, l2cache, l3cache, numa or socket.\n\nForms:\n");
  for (int i = 0; dart_form_at(i); i++)
    dart_buffer_printf(&text, "  %-13s%s\n", dart_form_at(i)->name, dart_form_at(i)->summary);
  return dart_buffer_hand_over(&text, DART_OK, text_out);
}
