/* srun's flags, and the variables that stand for them. */
#include <string.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/number.h"
#include "base/text.h"
#include "launch/launchers/srun.h"
#include "launch/request.h"

const char *const dart_distribution_names[] = {"*",       "block", "cyclic",
                                               "fcyclic", "plane", "arbitrary"};
const char *const dart_cpu_bind_names[] = {NULL,       "none",      "threads",  "cores",
                                           "sockets",  "ldoms",     "map_cpu",  "mask_cpu",
                                           "map_ldom", "mask_ldom", "rank_ldom"};

static dart_slurm_step_t *step_of(const dart_reading_t *reading) {
  return &reading->request->rules.step;
}

/* Moves past one of the words, which are parted by spaces, if a separator or the end follows it. */
static bool take_word(const char **text, const char *words) {
  const size_t length = strcspn(*text, ",:=");
  if (length == 0 || !dart_word_list_find(words, *text, length, true))
    return false;
  *text += length;
  return true;
}

/* The same for a table of names. Yields the index, or -1. */
static int take_name(const char **text, const char *const *names, int count) {
  for (int i = 0; i < count; i++)
    if (names[i] && take_word(text, names[i]))
      return i;
  return -1;
}

static bool take_char(const char **text, const char *choices) {
  const bool is_there = **text != '\0' && strchr(choices, **text);
  *text += is_there;
  return is_there;
}

static bool take_count(const char **text, int32_t highest, int32_t *count) {
  int64_t number = 0;
  if (!dart_scan_digits(text, &number) || number > highest)
    return false;
  *count = (int32_t)number;
  return true;
}

static dart_ret_t read_nodes(dart_reading_t *reading) {
  dart_slurm_step_t *step = step_of(reading);
  const char *text = reading->flag.value;
  bool is_sound = take_count(&text, DART_LIMIT_HOSTS, &step->min_nodes);
  step->max_nodes = step->min_nodes;
  if (take_char(&text, "-"))
    is_sound &= take_count(&text, DART_LIMIT_HOSTS, &step->max_nodes);
  if (!is_sound || *text || step->min_nodes == 0 || step->max_nodes < step->min_nodes)
    return dart_reading_refuse(reading, "a number of nodes, or MIN-MAX");
  return DART_OK;
}

static dart_ret_t read_relative(dart_reading_t *reading) {
  return dart_parse_int(reading->flag.value, reading->flag.name, 0, DART_LIMIT_HOSTS,
                        &step_of(reading)->first_node);
}

static dart_ret_t read_nodefile(dart_reading_t *reading) {
  step_of(reading)->nodefile = reading->flag.value;
  return DART_OK;
}

static dart_ret_t read_nodelist(dart_reading_t *reading) {
  if (strchr(reading->flag.value, '/'))
    return read_nodefile(reading);
  step_of(reading)->nodelist = reading->flag.value;
  return DART_OK;
}

/* -x NAME=VALUE keeps the meaning that it has under every other launcher. */
static dart_ret_t read_exclude(dart_reading_t *reading) {
  if (dart_option_is(reading->flag.name, "x") && strchr(reading->flag.value, '=')) {
    reading->flag.is_common = true;
    return dart_read_variable(reading);
  }
  step_of(reading)->excluded = reading->flag.value;
  return DART_OK;
}

static bool take_plane(const char **text, dart_slurm_step_t *step) {
  const char *size = dart_getenv("SLURM_DIST_PLANESIZE");
  const char **digits = take_char(text, "=") || !size ? text : &size;
  return take_count(digits, DART_LIMIT_UNITS, &step->plane_size) && step->plane_size > 0;
}

/* NODES[:SOCKETS[:CORES]][,Pack|NoPack]. The third level only orders the threads of a task. */
static bool take_distribution(const char **text, dart_slurm_step_t *step) {
  const int over_nodes = take_name(text, dart_distribution_names, DART_DISTRIBUTION_ARBITRARY + 1);
  step->over_nodes = over_nodes > 0 ? (dart_distribution_t)over_nodes : DART_DISTRIBUTION_DEFAULT;
  step->over_sockets = DART_DISTRIBUTION_DEFAULT;
  if (over_nodes == DART_DISTRIBUTION_PLANE)
    return take_plane(text, step);
  for (int level = 0; level < 2 && over_nodes >= 0 && over_nodes <= DART_DISTRIBUTION_CYCLIC &&
                      take_char(text, ":");
       level++) {
    const int way = take_name(text, dart_distribution_names, DART_DISTRIBUTION_FCYCLIC + 1);
    if (way < 0)
      return false;
    if (level == 0)
      step->over_sockets = (dart_distribution_t)way;
  }
  if (over_nodes >= 0 && !take_char(text, ","))
    return over_nodes != DART_DISTRIBUTION_FCYCLIC;
  step->packs_nodes = take_word(text, "pack");
  return step->packs_nodes || take_word(text, "nopack");
}

static dart_ret_t read_distribution(dart_reading_t *reading) {
  const char *text = reading->flag.value;
  if (!take_distribution(&text, step_of(reading)) || *text)
    return dart_reading_refuse(
        reading, "block or cyclic, with :block, :cyclic or :fcyclic; plane=N; or arbitrary");
  return DART_OK;
}

static bool take_cpu_bind(const char **text, dart_slurm_step_t *step) {
  static const char *const short_names[] = {NULL,   "no",     "thread",  "core",    "socket",
                                            "ldom", "mapcpu", "maskcpu", "mapldom", "maskldom"};
  if (take_word(text, "q quiet v verbose"))
    return true;
  int way = take_name(text, dart_cpu_bind_names, DART_COUNT_OF(dart_cpu_bind_names));
  if (way < 0)
    way = take_name(text, short_names, DART_COUNT_OF(short_names));
  if (way < 0)
    return false;
  /* "none" and the lists win over a kind of object, in either order. */
  const bool is_object = way >= DART_CPU_BIND_THREADS && way <= DART_CPU_BIND_LDOMS;
  if (!is_object || (step->cpu_bind != DART_CPU_BIND_NONE && step->cpu_bind <= DART_CPU_BIND_LDOMS))
    step->cpu_bind = (dart_cpu_bind_t)way;
  if (way < DART_CPU_BIND_MAP_CPU || way == DART_CPU_BIND_RANK_LDOM)
    return true;
  const bool has_masks = way == DART_CPU_BIND_MASK_CPU || way == DART_CPU_BIND_MASK_LDOM;
  step->cpu_list = (dart_task_list_t){.has_masks = has_masks, .base = has_masks ? 16 : 10};
  return take_char(text, ":=") && dart_task_list_scan(text, &step->cpu_list);
}

static dart_ret_t read_cpu_bind(dart_reading_t *reading) {
  const char *text = reading->flag.value;
  step_of(reading)->cpu_bind = DART_CPU_BIND_DEFAULT;
  bool is_sound = true;
  do
    is_sound = take_cpu_bind(&text, step_of(reading));
  while (is_sound && take_char(&text, ","));
  if (!is_sound || *text)
    return dart_reading_refuse(reading, "none, threads, cores, sockets, ldoms, rank_ldom, or "
                                        "map_cpu, mask_cpu, map_ldom or mask_ldom with :LIST");
  if (step_of(reading)->cpu_bind == DART_CPU_BIND_DEFAULT)
    reading->flag.role = DART_FLAG_EXTRA;
  return DART_OK;
}

static dart_ret_t read_hint(dart_reading_t *reading) {
  static const char *const hints[] = {"nomultithread", "multithread", "compute_bound",
                                      "memory_bound"};
  int hint = 0;
  DART_TRY(dart_parse_choice(reading->flag.value, reading->flag.name, hints, DART_COUNT_OF(hints),
                             &hint));
  step_of(reading)->hint = hints[hint];
  return DART_OK;
}

/* With a value, it only says whom the job shares its nodes with. */
static dart_ret_t read_exclusive(dart_reading_t *reading) {
  if (reading->flag.value && !dart_is_word(reading->flag.value, "exclusive"))
    return dart_read_extra(reading);
  step_of(reading)->is_exact = true;
  return DART_OK;
}

/* [TYPE:]COUNT. A plan knows no types, so any GPU will do. */
static dart_ret_t read_gpu_count(dart_reading_t *reading) {
  const char *colon = strrchr(reading->flag.value, ':');
  if (strchr(reading->flag.value, ','))
    return dart_reading_refuse(reading, "one [TYPE:]COUNT here");
  int32_t *count = (int32_t *)((char *)reading->request + reading->flag.option->field);
  return dart_parse_int(colon ? colon + 1 : reading->flag.value, reading->flag.name, 0,
                        DART_LIMIT_UNITS, count);
}

static dart_ret_t read_gres(dart_reading_t *reading) {
  const char *text = reading->flag.value;
  if (dart_is_word(text, "none"))
    return DART_OK;
  if (!take_word(&text, "gpu gres/gpu") || strchr(text, ','))
    return dart_reading_refuse(reading, "only gpu[:TYPE][:COUNT] or none here, since other "
                                        "resources may move ranks");
  const char *colon = strrchr(text, ':');
  step_of(reading)->gpus_per_node = 1;
  if (colon && strspn(colon + 1, "0123456789") == strlen(colon + 1))
    return dart_parse_int(colon + 1, reading->flag.name, 0, DART_LIMIT_DEVICES,
                          &step_of(reading)->gpus_per_node);
  return DART_OK;
}

static bool take_gpu_bind(const char **text, dart_slurm_step_t *step) {
  static const char *const names[] = {NULL, "none", "closest", "single", "per_task"};
  if (take_word(text, "verbose") && !take_char(text, ","))
    return true;
  const int way = take_name(text, names, DART_COUNT_OF(names));
  step->gpu_bind = way < 0 ? DART_GPU_BIND_LIST : (dart_gpu_bind_t)way;
  if (way >= DART_GPU_BIND_SINGLE)
    return take_char(text, ":") && take_count(text, DART_LIMIT_HOST_UNITS, &step->gpu_bind_count) &&
           step->gpu_bind_count > 0;
  if (way >= 0)
    return true;
  step->gpu_list = (dart_task_list_t){.has_masks = take_word(text, "mask_gpu mask"), .base = 10};
  return (step->gpu_list.has_masks || take_word(text, "map_gpu map")) && take_char(text, ":") &&
         dart_task_list_scan(text, &step->gpu_list);
}

static dart_ret_t read_gpu_bind(dart_reading_t *reading) {
  const char *text = reading->flag.value;
  const bool is_for_gpus = dart_option_is(reading->flag.name, "gpu-bind") ||
                           (take_word(&text, "gres/gpu") && take_char(&text, ":"));
  if (!is_for_gpus || !take_gpu_bind(&text, step_of(reading)) || *text)
    return dart_reading_refuse(reading, "a binding of GPUs: none, closest, single:N, per_task:N, "
                                        "map_gpu:LIST or mask_gpu:LIST");
  return DART_OK;
}

/* With ALL, the caller's environment wins over the values that the flag gives. */
static dart_ret_t read_export(dart_reading_t *reading) {
  static const char name[] = "OMP_NUM_THREADS=";
  const char *text = reading->flag.value;
  const char *at = strstr(text, name);
  if (at && (at == text || at[-1] == ',')) {
    at += strlen(name);
    if (!(take_word(&text, "all") && dart_getenv("OMP_NUM_THREADS")) &&
        !take_count(&at, DART_LIMIT_CPUS, &reading->request->omp_threads))
      return dart_reading_refuse(reading, "a number for OMP_NUM_THREADS");
  }
  return dart_read_extra(reading);
}

static dart_ret_t refuse(dart_reading_t *reading) {
  return DART_FAIL(DART_ERR_INVAL, "srun's %s may move ranks, and is not modelled; %s",
                   reading->flag.name, reading->flag.option->cure);
}

#define STEP_NUMBER(member, limit) DART_NUMBER(rules.step.member, limit)
#define GPU_COUNT(member) read_gpu_count, true, .field = offsetof(dart_request_t, rules.step.member)

const dart_option_t dart_srun_options[] = {
    {"n ntasks", DART_NUMBER(num_ranks, DART_LIMIT_UNITS)},
    {"N nodes", read_nodes, .has_value = true},
    {"c cpus-per-task", STEP_NUMBER(cpus_per_task, DART_LIMIT_CPUS)},
    {"ntasks-per-node tasks-per-node", STEP_NUMBER(tasks_per_node, DART_LIMIT_HOST_UNITS)},
    {"ntasks-per-socket", STEP_NUMBER(tasks_per_socket, DART_LIMIT_HOST_UNITS)},
    {"ntasks-per-core", STEP_NUMBER(tasks_per_core, DART_LIMIT_HOST_UNITS)},
    {"threads-per-core", STEP_NUMBER(threads_per_core, DART_LIMIT_CPUS)},
    {"m distribution dist", read_distribution, .has_value = true},
    {"cpu-bind cpu_bind", read_cpu_bind, .has_value = true},
    {"hint", read_hint, .has_value = true},
    {"exact", DART_SWITCH(rules.step.is_exact)},
    {"whole", DART_SWITCH(rules.step.is_whole)},
    {"O overcommit", DART_SWITCH(rules.step.overcommits)},
    {"exclusive", read_exclusive, .may_have_value = true},
    {"w nodelist", read_nodelist, .has_value = true},
    {"F nodefile", read_nodefile, .has_value = true},
    {"x exclude", read_exclude, .has_value = true},
    {"r relative", read_relative, .has_value = true},
    {"G gpus", GPU_COUNT(gpus)},
    {"gpus-per-node", GPU_COUNT(gpus_per_node)},
    {"gpus-per-task", GPU_COUNT(gpus_per_task)},
    {"ntasks-per-gpu", STEP_NUMBER(tasks_per_gpu, DART_LIMIT_HOST_UNITS)},
    {"gres", read_gres, .has_value = true},
    {"gpu-bind tres-bind", read_gpu_bind, .has_value = true},
    {"export", read_export, .has_value = true},

    {"B extra-node-info sockets-per-node cores-per-socket mincpus", refuse, true,
     .cure = "state the tasks with -n and -c"},
    {"cpus-per-gpu tres-per-task ntasks-per-tres gpus-per-socket gres-flags accel-bind", refuse,
     true, .cure = "use -c, --gpus-per-task and --gpu-bind"},
    {"S core-spec thread-spec", refuse, true, .cure = "give a --topology without those cores"},
    {"mem-per-cpu mem-per-gpu", refuse, true, .cure = "write --mem, or leave it out for the plan"},
    {"het-group pack-group multi-prog", refuse, .may_have_value = true,
     .cure = "plan each program alone"},
    {"jobid Z no-allocate interactive external-launcher", refuse, .may_have_value = true,
     .cure = "name the hosts with --hosts"},
    {"spread-job use-min-nodes", refuse, .cure = "state the nodes with -N"},

    {"A account acctg-freq b begin bb bbf bcast-exclude D chdir M clusters cluster-constraint "
     "comment C constraint container container-id cpu-freq deadline delay-boot d dependency epilog "
     "e error extra gid gpu-freq i input J job-name L licenses mail-type mail-user mcs-label mem "
     "mem-bind mpi msg-timeout network open-mode o output p partition prefer priority profile "
     "prolog q qos reservation segment signal slurmd-debug switches task-epilog task-prolog T "
     "t time time-min tmp treewidth uid W wait wckey",
     dart_read_extra, .has_value = true},
    {"bcast compress I immediate K kill-on-bad-exit k no-kill nice oom-kill-step overlap propagate "
     "pty resv-ports send-libs x11",
     dart_read_extra, .may_have_value = true},
    {"contiguous X disable-status l label s oversubscribe E preserve-env Q quiet quit-on-interrupt "
     "reboot stepmgr u unbuffered v verbose wait-for-children",
     .read = dart_read_extra},
    {0}};

/* An allocation sets most of these from its own flags, and so hands those on to its steps. */
const dart_setting_t dart_srun_settings[] = {
    {"SLURM_HOSTFILE", "--nodefile", "w nodelist"},
    {"SLURM_NTASKS SLURM_NPROCS", "--ntasks", "np"},
    {"SLURM_NTASKS_PER_NODE", .flag = "--ntasks-per-node"},
    {"SLURM_NTASKS_PER_CORE", "--ntasks-per-core", "hint"},
    {"SRUN_CPUS_PER_TASK SLURM_CPUS_PER_TASK", .flag = "--cpus-per-task"},
    {"SLURM_THREADS_PER_CORE", "--threads-per-core", "hint"},
    {"SLURM_DISTRIBUTION", .flag = "--distribution"},
    {"SLURM_CPU_BIND", "--cpu-bind", "hint"},
    {"SLURM_HINT", .flag = "--hint"},
    {"SLURM_EXACT", .flag = "--exact"},
    {"SLURM_EXCLUSIVE", .flag = "--exclusive"},
    {"SLURM_OVERCOMMIT", .flag = "--overcommit"},
    {"SLURM_GPUS_PER_TASK", .flag = "--gpus-per-task"},
    {"SLURM_NTASKS_PER_GPU", .flag = "--ntasks-per-gpu"},
    {"SLURM_GPUS_PER_NODE", "--gpus-per-node", "G gpus gres"},
    {"SLURM_GPUS", .flag = "--gpus"},
    {"SLURM_GRES", .flag = "--gres"},
    {"SLURM_GPUS_ON_NODE", "--gpus-per-node", DART_SRUN_GPU_COUNTS},
    {"SLURM_GPU_BIND", .flag = "--gpu-bind"},
    {"SLURM_TRES_BIND", .flag = "--tres-bind"},
    {"SLURM_CPUS_PER_GPU SLURM_GPUS_PER_SOCKET SLURM_CORE_SPEC SLURM_THREAD_SPEC "
     "SLURM_NTASKS_PER_SOCKET SLURM_SRUN_MULTI",
     .flag = NULL},
    {0}};
