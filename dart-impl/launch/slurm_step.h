/* What srun's flags ask of a job step, in Slurm's own terms. A count is 0 unless it was given. */
#ifndef DART_LAUNCH_SLURM_STEP_H
#define DART_LAUNCH_SLURM_STEP_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
  DART_DISTRIBUTION_DEFAULT,
  DART_DISTRIBUTION_BLOCK,
  DART_DISTRIBUTION_CYCLIC,
  DART_DISTRIBUTION_FCYCLIC,  /* over sockets only */
  DART_DISTRIBUTION_PLANE,    /* over nodes only */
  DART_DISTRIBUTION_ARBITRARY /* over nodes only */
} dart_distribution_t;

/* Those from MAP_CPU on state the CPUs outright. An ldom is a NUMA node. */
typedef enum {
  DART_CPU_BIND_DEFAULT,
  DART_CPU_BIND_NONE,
  DART_CPU_BIND_THREADS,
  DART_CPU_BIND_CORES,
  DART_CPU_BIND_SOCKETS,
  DART_CPU_BIND_LDOMS,
  DART_CPU_BIND_MAP_CPU,
  DART_CPU_BIND_MASK_CPU,
  DART_CPU_BIND_MAP_LDOM,
  DART_CPU_BIND_MASK_LDOM,
  DART_CPU_BIND_RANK_LDOM
} dart_cpu_bind_t;

typedef enum {
  DART_GPU_BIND_DEFAULT,
  DART_GPU_BIND_NONE,
  DART_GPU_BIND_CLOSEST,
  DART_GPU_BIND_SINGLE,
  DART_GPU_BIND_PER_TASK,
  DART_GPU_BIND_LIST
} dart_gpu_bind_t;

/* A list such as 0x3,0xc*2, with an item for each task of a node. It is used round and round. */
typedef struct {
  const char *start, *end;
  bool has_masks; /* otherwise each item is one number */
  int base;       /* of items without 0x */
} dart_task_list_t;

typedef struct {
  int32_t min_nodes, max_nodes, first_node;
  const char *nodelist, *nodefile, *excluded;
  int32_t tasks_per_node, tasks_per_socket, tasks_per_core;
  int32_t cpus_per_task, threads_per_core;
  dart_distribution_t over_nodes, over_sockets;
  int32_t plane_size;
  bool packs_nodes, is_exact, is_whole, overcommits;
  dart_cpu_bind_t cpu_bind;
  dart_task_list_t cpu_list;
  const char *hint;

  int32_t gpus, gpus_per_node, gpus_per_task, tasks_per_gpu;
  dart_gpu_bind_t gpu_bind;
  int32_t gpu_bind_count; /* the N of single:N or per_task:N */
  dart_task_list_t gpu_list;

  int32_t job_threads_per_core; /* what the allocation was made with */
  bool takes_all;      /* it asks for just as many CPUs as the job has, and so gets them all */
  bool exceeds_a_node; /* its -c is more than some node of the job has */
  bool is_old;         /* Slurm 22.05, which counts a step's cores task by task */
} dart_slurm_step_t;

#endif
