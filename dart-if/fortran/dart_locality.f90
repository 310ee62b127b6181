! dart-locality for Fortran 2008.
!
! The C headers document each procedure under the same name, and say whether it is
! collective. Those that can fail are functions that return DART_OK or an error code. Units, teams
! and counts are default integers, and units count from 0. An output that C allows to be NULL is
! optional. An array that is returned is allocated here, and counts from 0 too.
!
! A communicator is an integer, as in `use mpi`, or a type(MPI_Comm) of mpi_f08. The module uses
! neither of those, so it compiles without an MPI.
module dart_locality
  use, intrinsic :: iso_c_binding
  implicit none
  private

  integer, parameter, public :: DART_OK = 0, DART_PENDING = 1, DART_ERR_INVAL = 2, &
    DART_ERR_NOTFOUND = 3, DART_ERR_NOTINIT = 4, DART_ERR_NOMEM = 5, DART_ERR_OTHER = 999
  integer, parameter, public :: DART_TEAM_ALL = 0, DART_TEAM_NULL = -1, DART_UNDEFINED_UNIT_ID = -1
  integer, parameter, public :: DART_THREAD_SINGLE = 0, DART_THREAD_MULTIPLE = 10
  integer, parameter, public :: &
    DART_LOCALITY_SCOPE_UNDEFINED = -1, DART_LOCALITY_SCOPE_GLOBAL = 0, &
    DART_LOCALITY_SCOPE_GROUP = 1, DART_LOCALITY_SCOPE_NETWORK = 50, &
    DART_LOCALITY_SCOPE_NODE = 100, DART_LOCALITY_SCOPE_MODULE = 200, &
    DART_LOCALITY_SCOPE_PROC_GROUP = 200, DART_LOCALITY_SCOPE_NUMA = 300, &
    DART_LOCALITY_SCOPE_UNIT = 400, DART_LOCALITY_SCOPE_PACKAGE = 500, &
    DART_LOCALITY_SCOPE_UNCORE = 510, DART_LOCALITY_SCOPE_CACHE = 530, &
    DART_LOCALITY_SCOPE_CORE = 550, DART_LOCALITY_SCOPE_CPU = 600
  integer, parameter, public :: DART_BIND_COMPACT = 0, DART_BIND_SPREAD = 1
  integer, parameter, public :: DART_THREADS_CLOSE = 0, DART_THREADS_SPREAD = 1
  integer, parameter, public :: DART_BINDING_NONE = 0, DART_BINDING_DONE = 1, &
    DART_BINDING_PREVIEW = 2
  integer, parameter, public :: DART_WEIGH_BY_DMHZ = 0, DART_WEIGH_BY_CORES = 1, &
                                DART_WEIGH_BY_THREADS = 2
  integer, parameter, public :: DART_KERNEL_COMPUTE = 0, DART_KERNEL_MEMORY = 1
  integer, parameter, public :: DART_MESH_EFFORT_DEFAULT = 0, DART_MESH_EFFORT_MAX = 1
  integer, parameter, public :: DART_DEVICE_GPU = 1, DART_DEVICE_FABRIC = 2, &
    DART_DEVICE_ETHERNET = 4, DART_DEVICE_NETWORK = 6, DART_DEVICE_ANY = 7
  integer, parameter, public :: DART_VENDOR_OTHER = 0, DART_VENDOR_NVIDIA = 1, &
    DART_VENDOR_AMD = 2, DART_VENDOR_INTEL = 3
  integer, parameter, public :: DART_MEMORY_DRAM = 0, DART_MEMORY_HBM = 1, DART_MEMORY_NVM = 2, &
    DART_MEMORY_GPU = 3, DART_MEMORY_CXL = 4
  integer, parameter, public :: DART_ALLOC_LOCAL = 0, DART_ALLOC_INTERLEAVED = 1, &
    DART_ALLOC_FASTEST = 2
  integer, parameter, public :: DART_PLACED_AS_ASKED = 0, DART_PLACED_LOCAL = 1, &
    DART_PLACED_ANYWHERE = 2
  integer, parameter, public :: DART_TREE_NETWORK = 1, DART_TREE_CACHE = 2, &
    DART_TREE_CORE_LEAVES = 4
  integer, parameter, public :: DART_SEVERITY_FAULT = 0, DART_SEVERITY_NOTE = 1
  integer, parameter, public :: DART_LOCALITY_DOMAIN_TAG_MAX_SIZE = 32

  ! Handles. Each starts empty, and its _destroy empties it again.
  type, public :: dart_group_t
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, public :: dart_replica_t
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, public :: dart_job_t
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, public :: dart_diagnosis_t
    type(c_ptr), private :: handle = c_null_ptr
  end type

  ! A copy, which outlives its diagnosis.
  type, public :: dart_finding_t
    character(:), allocatable :: id, units, hosts, harm, advice
    integer, allocatable :: unit_ids(:)
    integer :: severity = DART_SEVERITY_FAULT
  end type

  ! The C structs, field for field. dart_string turns a name or a tag into a Fortran string.
  type, bind(C), public :: dart_locality_scope_pos_t
    integer(c_int) :: scope, index
  end type

  type, bind(C), public :: dart_hwinfo_t
    character(kind=c_char) :: host(256)
    integer(c_int) :: num_cores, num_numa, numa_id, num_sockets, core_id, cpu_id
    integer(c_int) :: min_cpu_mhz, max_cpu_mhz
    integer(c_int) :: cache_sizes(5), cache_line_sizes(5), cache_ids(5)
    integer(c_int) :: min_threads, max_threads, max_shmem_mbps
    integer(c_int) :: system_memory_bytes, numa_memory_bytes
    type(dart_locality_scope_pos_t) :: scopes(12)
    integer(c_int) :: num_scopes
  end type

  type, bind(C), public :: dart_unit_locality_t
    integer(c_int32_t) :: unit
    integer(c_int16_t) :: team
    type(dart_hwinfo_t) :: hwinfo
    character(kind=c_char) :: domain_tag(32)
  end type

  type, bind(C), public :: dart_domain_locality_t
    character(kind=c_char) :: host(256), domain_tag(32)
    type(c_ptr) :: aliases
    integer(c_int) :: num_aliases, scope, level, global_index, relative_index
    integer(c_int32_t) :: private_label
    type(c_ptr) :: parent
    integer(c_int) :: num_domains
    integer(c_int32_t) :: private_next_label
    type(c_ptr) :: children
    integer(c_int) :: is_symmetric
    integer(c_int16_t) :: team, private_part
    integer(c_int) :: num_units
    integer(c_int32_t) :: private_host
    type(c_ptr) :: unit_ids
    integer(c_int) :: num_nodes, node_id, num_cores, shared_mem_bytes, num_numa
    integer(c_int) :: num_threads, min_threads, max_threads, min_cpu_mhz, max_cpu_mhz
    integer(c_int) :: is_homogeneous
    integer(c_int32_t) :: private_seal
    integer(c_int64_t) :: memory_bytes
    real(c_double) :: dmhz
    type(c_ptr) :: private_store
  end type

  type, bind(C), public :: dart_device_t
    integer(c_int) :: kind, vendor, index, node_id, numa_id
    logical(c_bool) :: is_usable
    character(kind=c_char) :: pci_address(20), name(64)
  end type

  type, bind(C), public :: dart_memory_t
    integer(c_int64_t) :: bytes
    integer(c_int) :: kind, os_index, numa_id, mbps, node_id, card
  end type

  type, bind(C), public :: dart_mesh_cost_t
    integer(c_int64_t) :: cut, hops, switch_cut, numa_cut
  end type

  type, bind(C), public :: dart_mesh_report_t
    type(dart_mesh_cost_t) :: cost, rank_order
    integer(c_int64_t) :: lower_bound
  end type

  type, bind(C) :: dart_mesh_t
    integer(c_int) :: num_dims
    type(c_ptr) :: dims, periods, weights
  end type

  ! The first fields of C's dart_finding_t.
  type, bind(C) :: finding_t
    type(c_ptr) :: id, unit_ids
    integer(c_size_t) :: num_units
    type(c_ptr) :: units, hosts, harm, advice
  end type

  ! Strings as C takes an array of them. Each has one entry more, as an empty array has no address.
  type :: strings_t
    character(kind=c_char), allocatable :: characters(:, :)
    type(c_ptr), allocatable :: addresses(:)
  end type

  type, bind(C) :: unit_t
    integer(c_int32_t) :: id
  end type

  ! As the MPI standard defines it. Two bind(C) types with the same name and parts are one type.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  public :: dart_version, dart_last_error, dart_string
  public :: dart_init, dart_init_thread, dart_init_comm, dart_exit, dart_initialized, dart_abort
  public :: dart_myid, dart_size, dart_team_myid, dart_team_size, dart_barrier
  public :: dart_team_unit_l2g, dart_team_unit_g2l
  public :: dart_units_share_memory, dart_units_closest_scope, dart_unit_local_rank
  public :: dart_unit_thread_limit, dart_unit_dmhz, dart_unit_locality, dart_unit_hops
  public :: dart_unit_devices
  public :: dart_domain_team_locality, dart_domain_parent, dart_domain_child, dart_domain_units
  public :: dart_domain_shares_memory, dart_domain_thread_limit, dart_domain_balance_factor
  public :: dart_domain_weights
  public :: dart_unit_weight, dart_team_weights, dart_measure_weights, dart_team_adjust_weights
  public :: dart_team_weights_by, dart_partition
  public :: dart_bind_units, dart_binding_state, dart_bind_thread, dart_restore_thread
  public :: dart_team_split_scope, dart_team_split_balanced, dart_team_clone, dart_team_destroy
  public :: dart_team_comm, dart_team_from_comm
  public :: dart_cart_create, dart_cart_create_mesh, dart_dims_create
  public :: dart_dist_graph_create_adjacent
  public :: dart_group_create, dart_group_destroy, dart_group_clone, dart_group_union
  public :: dart_group_intersect, dart_group_addmember, dart_group_delmember, dart_group_ismember
  public :: dart_group_size, dart_group_getmembers, dart_group_split, dart_group_locality_split
  public :: dart_group_balanced_split, dart_team_create, dart_team_get_group
  public :: dart_team_locality_finalize, dart_domain_find, dart_domain_scope_tags
  public :: dart_domain_create, dart_domain_clone, dart_domain_assign, dart_domain_destroy
  public :: dart_domain_select, dart_domain_exclude, dart_domain_group, dart_domain_add_subdomain
  public :: dart_domain_move_subdomain, dart_domain_split_scope, dart_domain_memories
  public :: dart_memory_alloc, dart_memory_free, dart_memory_locate, dart_replica_create
  public :: dart_replica_nearest, dart_replica_count, dart_replica_destroy, dart_job_current
  public :: dart_job_load, dart_job_describe, dart_job_save, dart_job_destroy, dart_job_size
  public :: dart_job_tree, dart_job_hwinfo, dart_job_bind, dart_job_unit_cpus
  public :: dart_job_unit_thread_limit, dart_job_weights, dart_job_check, dart_diagnosis_ignore
  public :: dart_diagnosis_count, dart_diagnosis_count_faults, dart_diagnosis_finding
  public :: dart_diagnosis_severity, dart_diagnosis_fix, dart_diagnosis_report
  public :: dart_diagnosis_json, dart_diagnosis_destroy

  interface dart_partition
    module procedure partition_32, partition_64
  end interface
  interface dart_init_comm
    module procedure init_comm, init_comm_f08
  end interface
  interface dart_team_comm
    module procedure team_comm, team_comm_f08
  end interface
  interface dart_team_from_comm
    module procedure team_from_comm, team_from_comm_f08
  end interface
  interface dart_cart_create
    module procedure cart_create, cart_create_f08
  end interface
  interface dart_dist_graph_create_adjacent
    module procedure graph_create, graph_create_f08
  end interface
  interface dart_cart_create_mesh
    module procedure cart_create_mesh, cart_create_mesh_f08
  end interface
  interface dart_dims_create
    module procedure dims_create, dims_create_f08
  end interface

  interface
    pure integer(c_size_t) function c_strlen(text) bind(C, name='strlen')
      import
      type(c_ptr), value, intent(in) :: text
    end function
    pure type(c_ptr) function c_version() bind(C, name='dart_version')
      import
    end function
    pure type(c_ptr) function c_last_error() bind(C, name='dart_last_error')
      import
    end function
    logical(c_bool) function c_initialized() bind(C, name='dart_initialized')
      import
    end function
    subroutine c_abort(exit_status) bind(C, name='dart_abort')
      import
      integer(c_int), value :: exit_status
    end subroutine
    integer(c_int) function c_fail(code, text) bind(C, name='dart_fortran_fail')
      import
      integer(c_int), value :: code
      character(kind=c_char), intent(in) :: text(*)
    end function
    integer(c_int) function c_init(argc, argv) bind(C, name='dart_init')
      import
      type(c_ptr), value :: argc, argv
    end function
    integer(c_int) function c_init_thread(argc, argv, provided) bind(C, name='dart_init_thread')
      import
      type(c_ptr), value :: argc, argv
      integer(c_int), intent(inout) :: provided
    end function
    integer(c_int) function c_init_comm(comm) bind(C, name='dart_fortran_init_comm')
      import
      integer(c_int), value :: comm
    end function
    integer(c_int) function c_exit() bind(C, name='dart_exit')
      import
    end function
    integer(c_int) function c_team_myid(team, unit) bind(C, name='dart_team_myid')
      import
      integer(c_int16_t), value :: team
      type(unit_t), intent(inout) :: unit
    end function
    integer(c_int) function c_team_size(team, size) bind(C, name='dart_team_size')
      import
      integer(c_int16_t), value :: team
      integer(c_size_t), intent(inout) :: size
    end function
    integer(c_int) function c_team_unit_l2g(team, unit, global) bind(C, name='dart_team_unit_l2g')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: unit
      type(unit_t), intent(inout) :: global
    end function
    integer(c_int) function c_team_unit_g2l(team, global, unit) bind(C, name='dart_team_unit_g2l')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: global
      type(unit_t), intent(inout) :: unit
    end function
    integer(c_int) function c_barrier(team) bind(C, name='dart_barrier')
      import
      integer(c_int16_t), value :: team
    end function
    integer(c_int) function c_units_share_memory(team, a, b, answer) &
      bind(C, name='dart_units_share_memory')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: a, b
      logical(c_bool), intent(inout) :: answer
    end function
    integer(c_int) function c_units_closest_scope(team, a, b, scope) &
      bind(C, name='dart_units_closest_scope')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: a, b
      integer(c_int), intent(inout) :: scope
    end function
    integer(c_int) function c_unit_local_rank(team, unit, scope, rank, count) &
      bind(C, name='dart_unit_local_rank')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: unit
      integer(c_int), value :: scope
      integer(c_int), intent(inout) :: rank, count
    end function
    integer(c_int) function c_unit_thread_limit(team, unit, threads, cores) &
      bind(C, name='dart_unit_thread_limit')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: unit
      integer(c_int), intent(inout) :: threads, cores
    end function
    integer(c_int) function c_unit_dmhz(team, unit, dmhz) bind(C, name='dart_unit_dmhz')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: unit
      real(c_double), intent(out) :: dmhz
    end function
    integer(c_int) function c_unit_hops(a, b, hops) bind(C, name='dart_unit_hops')
      import
      type(unit_t), value :: a, b
      integer(c_int), intent(inout) :: hops
    end function
    integer(c_int) function c_unit_devices(team, unit, kinds, capacity, devices, count) &
      bind(C, name='dart_unit_devices')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: unit
      integer(c_int), value :: kinds, capacity
      type(dart_device_t), intent(inout) :: devices(*)
      integer(c_int), intent(inout) :: count
    end function
    integer(c_int) function c_unit_locality(team, unit, locality) bind(C, name='dart_unit_locality')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: unit
      type(c_ptr), intent(out) :: locality
    end function
    integer(c_int) function c_domain_team_locality(team, tag, domain) &
      bind(C, name='dart_domain_team_locality')
      import
      integer(c_int16_t), value :: team
      character(kind=c_char), intent(in) :: tag(*)
      type(c_ptr), intent(out) :: domain
    end function
    integer(c_int) function c_domain_shares_memory(domain, answer) &
      bind(C, name='dart_domain_shares_memory')
      import
      type(dart_domain_locality_t), intent(in) :: domain
      logical(c_bool), intent(inout) :: answer
    end function
    integer(c_int) function c_domain_thread_limit(leaf, threads) &
      bind(C, name='dart_domain_thread_limit')
      import
      type(dart_domain_locality_t), intent(in) :: leaf
      integer(c_int), intent(inout) :: threads
    end function
    integer(c_int) function c_domain_balance_factor(a, b, factor) &
      bind(C, name='dart_domain_balance_factor')
      import
      type(dart_domain_locality_t), intent(in) :: a, b
      real(c_double), intent(out) :: factor
    end function
    integer(c_int) function c_domain_weights(domain, weights) bind(C, name='dart_domain_weights')
      import
      type(dart_domain_locality_t), intent(in) :: domain
      real(c_double), intent(out) :: weights(*)
    end function
    integer(c_int) function c_unit_weight(team, unit, weight) bind(C, name='dart_unit_weight')
      import
      integer(c_int16_t), value :: team
      type(unit_t), value :: unit
      real(c_double), intent(out) :: weight
    end function
    integer(c_int) function c_team_weights(team, weights) bind(C, name='dart_team_weights')
      import
      integer(c_int16_t), value :: team
      real(c_double), intent(out) :: weights(*)
    end function
    integer(c_int) function c_team_weights_by(team, by, weights) &
      bind(C, name='dart_team_weights_by')
      import
      integer(c_int16_t), value :: team
      integer(c_int), value :: by
      real(c_double), intent(out) :: weights(*)
    end function
    integer(c_int) function c_measure_weights(team, kernel, num_threads, seconds, weights, own) &
      bind(C, name='dart_measure_weights')
      import
      integer(c_int16_t), value :: team
      integer(c_int), value :: kernel, num_threads
      real(c_double), value :: seconds
      type(c_ptr), value :: weights, own
    end function
    integer(c_int) function c_team_adjust_weights(team, step_seconds, damping, weights) &
      bind(C, name='dart_team_adjust_weights')
      import
      integer(c_int16_t), value :: team
      real(c_double), value :: step_seconds, damping
      type(c_ptr), value :: weights
    end function
    integer(c_int) function c_partition(num_items, block_size, num_parts, weights, counts, &
                                        offsets) bind(C, name='dart_partition')
      import
      integer(c_int64_t), value :: num_items, block_size
      integer(c_int), value :: num_parts
      real(c_double), intent(in) :: weights(*)
      integer(c_int64_t), intent(out) :: counts(*), offsets(*)
    end function
    integer(c_int) function c_bind_units(policy) bind(C, name='dart_bind_units')
      import
      integer(c_int), value :: policy
    end function
    integer(c_int) function c_binding_state(state) bind(C, name='dart_binding_state')
      import
      integer(c_int), intent(inout) :: state
    end function
    integer(c_int) function c_bind_thread(index, count, policy, cpu) &
      bind(C, name='dart_bind_thread')
      import
      integer(c_int), value :: index, count, policy
      integer(c_int), intent(inout) :: cpu
    end function
    integer(c_int) function c_restore_thread() bind(C, name='dart_restore_thread')
      import
    end function
    integer(c_int) function c_team_split_scope(parent, scope, team, leaders) &
      bind(C, name='dart_team_split_scope')
      import
      integer(c_int16_t), value :: parent
      integer(c_int), value :: scope
      integer(c_int16_t), intent(inout) :: team
      type(c_ptr), value :: leaders
    end function
    integer(c_int) function c_team_split_balanced(parent, num_parts, team, part) &
      bind(C, name='dart_team_split_balanced')
      import
      integer(c_int16_t), value :: parent
      integer(c_int), value :: num_parts
      integer(c_int16_t), intent(inout) :: team
      integer(c_int), intent(inout) :: part
    end function
    integer(c_int) function c_team_clone(team, copy) bind(C, name='dart_team_clone')
      import
      integer(c_int16_t), value :: team
      integer(c_int16_t), intent(inout) :: copy
    end function
    integer(c_int) function c_team_destroy(team) bind(C, name='dart_team_destroy')
      import
      integer(c_int16_t), intent(inout) :: team
    end function
    integer(c_int) function c_team_comm(team, comm) bind(C, name='dart_fortran_team_comm')
      import
      integer(c_int16_t), value :: team
      integer(c_int), intent(inout) :: comm
    end function
    integer(c_int) function c_team_from_comm(comm, team) bind(C, name='dart_fortran_team_from_comm')
      import
      integer(c_int), value :: comm
      integer(c_int16_t), intent(inout) :: team
    end function
    integer(c_int) function c_cart_create(comm_old, ndims, dims, periods, reorder, comm_cart) &
      bind(C, name='dart_fortran_cart_create')
      import
      integer(c_int), value :: comm_old, ndims
      integer(c_int), intent(in) :: dims(*), periods(*)
      integer(c_int), value :: reorder
      integer(c_int), intent(inout) :: comm_cart
    end function
    integer(c_int) function c_graph_create(comm_old, indegree, sources, sourceweights, outdegree, &
                                           destinations, destweights, is_weighted, reorder, &
                                           comm_graph) &
      bind(C, name='dart_fortran_dist_graph_create_adjacent')
      import
      integer(c_int), value :: comm_old, indegree, outdegree, is_weighted, reorder
      integer(c_int), intent(in) :: sources(*), sourceweights(*), destinations(*), destweights(*)
      integer(c_int), intent(inout) :: comm_graph
    end function

    integer(c_int) function c_cart_create_mesh(comm_old, mesh, effort, comm_cart, report) &
      bind(C, name='dart_fortran_cart_create_mesh')
      import
      integer(c_int), value :: comm_old
      type(dart_mesh_t), intent(in) :: mesh
      integer(c_int), value :: effort
      integer(c_int), intent(inout) :: comm_cart
      type(c_ptr), value :: report
    end function
    integer(c_int) function c_dims_create(comm, ndims, extents, periods, dims, weights) &
      bind(C, name='dart_fortran_dims_create')
      import
      integer(c_int), value :: comm, ndims
      type(c_ptr), value :: extents
      integer(c_int), intent(in) :: periods(*)
      integer(c_int), intent(inout) :: dims(*), weights(*)
    end function
    subroutine c_free(memory) bind(C, name='free')
      import
      type(c_ptr), value :: memory
    end subroutine
    integer(c_int) function c_group_create(group) bind(C, name='dart_group_create')
      import
      type(c_ptr), intent(inout) :: group
    end function
    integer(c_int) function c_group_destroy(group) bind(C, name='dart_group_destroy')
      import
      type(c_ptr), intent(inout) :: group
    end function
    integer(c_int) function c_group_clone(group, copy) bind(C, name='dart_group_clone')
      import
      type(c_ptr), value :: group
      type(c_ptr), intent(inout) :: copy
    end function
    integer(c_int) function c_group_union(a, b, group) bind(C, name='dart_group_union')
      import
      type(c_ptr), value :: a, b
      type(c_ptr), intent(inout) :: group
    end function
    integer(c_int) function c_group_intersect(a, b, group) bind(C, name='dart_group_intersect')
      import
      type(c_ptr), value :: a, b
      type(c_ptr), intent(inout) :: group
    end function
    integer(c_int) function c_group_addmember(group, unit) bind(C, name='dart_group_addmember')
      import
      type(c_ptr), value :: group
      type(unit_t), value :: unit
    end function
    integer(c_int) function c_group_delmember(group, unit) bind(C, name='dart_group_delmember')
      import
      type(c_ptr), value :: group
      type(unit_t), value :: unit
    end function
    integer(c_int) function c_group_ismember(group, unit, answer) &
      bind(C, name='dart_group_ismember')
      import
      type(c_ptr), value :: group
      type(unit_t), value :: unit
      integer(c_int), intent(inout) :: answer
    end function
    integer(c_int) function c_group_size(group, size) bind(C, name='dart_group_size')
      import
      type(c_ptr), value :: group
      integer(c_size_t), intent(inout) :: size
    end function
    integer(c_int) function c_group_getmembers(group, units) bind(C, name='dart_group_getmembers')
      import
      type(c_ptr), value :: group
      integer(c_int), intent(inout) :: units(*)
    end function
    integer(c_int) function c_group_split(group, n, count, groups) bind(C, name='dart_group_split')
      import
      type(c_ptr), value :: group
      integer(c_size_t), value :: n
      integer(c_size_t), intent(inout) :: count
      type(c_ptr), intent(inout) :: groups(*)
    end function
    integer(c_int) function c_group_locality_split(group, domain, scope, n, count, groups) &
      bind(C, name='dart_group_locality_split')
      import
      type(c_ptr), value :: group
      type(dart_domain_locality_t), intent(in) :: domain
      integer(c_int), value :: scope
      integer(c_size_t), value :: n
      integer(c_size_t), intent(inout) :: count
      type(c_ptr), intent(inout) :: groups(*)
    end function
    integer(c_int) function c_group_balanced_split(group, domain, n, count, groups) &
      bind(C, name='dart_group_balanced_split')
      import
      type(c_ptr), value :: group
      type(dart_domain_locality_t), intent(in) :: domain
      integer(c_size_t), value :: n
      integer(c_size_t), intent(inout) :: count
      type(c_ptr), intent(inout) :: groups(*)
    end function
    integer(c_int) function c_team_create(parent, group, team) bind(C, name='dart_team_create')
      import
      integer(c_int16_t), value :: parent
      type(c_ptr), value :: group
      integer(c_int16_t), intent(inout) :: team
    end function
    integer(c_int) function c_team_get_group(team, group) bind(C, name='dart_team_get_group')
      import
      integer(c_int16_t), value :: team
      type(c_ptr), intent(inout) :: group
    end function
    integer(c_int) function c_team_locality_finalize(team) &
      bind(C, name='dart_team_locality_finalize')
      import
      integer(c_int16_t), value :: team
    end function
    integer(c_int) function c_domain_find(domain, tag, found) bind(C, name='dart_domain_find')
      import
      type(dart_domain_locality_t), intent(in) :: domain
      character(kind=c_char), intent(in) :: tag(*)
      type(c_ptr), intent(inout) :: found
    end function
    integer(c_int) function c_domain_scope_domains(domain, scope, count, domains) &
      bind(C, name='dart_domain_scope_domains')
      import
      type(dart_domain_locality_t), intent(in) :: domain
      integer(c_int), value :: scope
      integer(c_int), intent(inout) :: count
      type(c_ptr), intent(inout) :: domains
    end function
    integer(c_int) function c_domain_create(domain) bind(C, name='dart_domain_create')
      import
      type(c_ptr), intent(inout) :: domain
    end function
    integer(c_int) function c_domain_clone(domain, copy) bind(C, name='dart_domain_clone')
      import
      type(dart_domain_locality_t), intent(in) :: domain
      type(c_ptr), intent(inout) :: copy
    end function
    integer(c_int) function c_domain_assign(target, source) bind(C, name='dart_domain_assign')
      import
      type(dart_domain_locality_t), intent(inout) :: target
      type(dart_domain_locality_t), intent(in) :: source
    end function
    integer(c_int) function c_domain_destroy(domain) bind(C, name='dart_domain_destroy')
      import
      type(dart_domain_locality_t), intent(inout) :: domain
    end function
    integer(c_int) function c_domain_select(domain, count, tags) bind(C, name='dart_domain_select')
      import
      type(dart_domain_locality_t), intent(inout) :: domain
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: tags(*)
    end function
    integer(c_int) function c_domain_exclude(domain, count, tags) &
      bind(C, name='dart_domain_exclude')
      import
      type(dart_domain_locality_t), intent(inout) :: domain
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: tags(*)
    end function
    integer(c_int) function c_domain_group(domain, count, tags, tag) &
      bind(C, name='dart_domain_group')
      import
      type(dart_domain_locality_t), intent(inout) :: domain
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: tags(*)
      character(kind=c_char), intent(inout) :: tag(*)
    end function
    integer(c_int) function c_domain_add_subdomain(domain, subdomain, index) &
      bind(C, name='dart_domain_add_subdomain')
      import
      type(dart_domain_locality_t), intent(inout) :: domain, subdomain
      integer(c_int), value :: index
    end function
    integer(c_int) function c_domain_move_subdomain(domain, parent, index) &
      bind(C, name='dart_domain_move_subdomain')
      import
      type(dart_domain_locality_t), intent(inout) :: domain, parent
      integer(c_int), value :: index
    end function
    integer(c_int) function c_domain_split_scope(domain, scope, count, parts) &
      bind(C, name='dart_domain_split_scope')
      import
      type(dart_domain_locality_t), intent(in) :: domain
      integer(c_int), value :: scope, count
      type(dart_domain_locality_t), intent(inout) :: parts(*)
    end function
    integer(c_int) function c_domain_memories(domain, capacity, memories, count) &
      bind(C, name='dart_domain_memories')
      import
      type(dart_domain_locality_t), intent(in) :: domain
      integer(c_int), value :: capacity
      type(dart_memory_t), intent(inout) :: memories(*)
      integer(c_int), intent(inout) :: count
    end function
    integer(c_int) function c_memory_alloc(domain, policy, bytes, memory, placed) &
      bind(C, name='dart_memory_alloc')
      import
      type(c_ptr), value :: domain
      integer(c_int), value :: policy
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(inout) :: memory
      integer(c_int), intent(inout) :: placed
    end function
    integer(c_int) function c_memory_free(memory, bytes) bind(C, name='dart_memory_free')
      import
      type(c_ptr), value :: memory
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function c_memory_locate(address, os_index) bind(C, name='dart_memory_locate')
      import
      type(c_ptr), value :: address
      integer(c_int), intent(inout) :: os_index
    end function
    integer(c_int) function c_replica_create(data, bytes, replica) &
      bind(C, name='dart_replica_create')
      import
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      type(c_ptr), intent(inout) :: replica
    end function
    integer(c_int) function c_replica_nearest(replica, data) bind(C, name='dart_replica_nearest')
      import
      type(c_ptr), value :: replica
      type(c_ptr), intent(inout) :: data
    end function
    integer(c_int) function c_replica_count(replica, count) bind(C, name='dart_replica_count')
      import
      type(c_ptr), value :: replica
      integer(c_int), intent(inout) :: count
    end function
    subroutine c_replica_destroy(replica) bind(C, name='dart_replica_destroy')
      import
      type(c_ptr), value :: replica
    end subroutine
    integer(c_int) function c_job_current(job) bind(C, name='dart_job_current')
      import
      type(c_ptr), intent(inout) :: job
    end function
    integer(c_int) function c_job_load(path, job) bind(C, name='dart_job_load')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: job
    end function
    integer(c_int) function c_job_describe(topology, num_nodes, count, cpus, mhz, job) &
      bind(C, name='dart_job_describe')
      import
      type(c_ptr), value :: topology
      integer(c_int), value :: num_nodes, count
      type(c_ptr), intent(in) :: cpus(*)
      integer(c_int), value :: mhz
      type(c_ptr), intent(inout) :: job
    end function
    integer(c_int) function c_job_save(job, path) bind(C, name='dart_job_save')
      import
      type(c_ptr), value :: job
      character(kind=c_char), intent(in) :: path(*)
    end function
    subroutine c_job_destroy(job) bind(C, name='dart_job_destroy')
      import
      type(c_ptr), value :: job
    end subroutine
    integer(c_int) function c_job_size(job, size) bind(C, name='dart_job_size')
      import
      type(c_ptr), value :: job
      integer(c_size_t), intent(inout) :: size
    end function
    integer(c_int) function c_job_tree(job, flags, root) bind(C, name='dart_job_tree')
      import
      type(c_ptr), value :: job
      integer(c_int), value :: flags
      type(c_ptr), intent(inout) :: root
    end function
    integer(c_int) function c_job_hwinfo(job, unit, hwinfo) bind(C, name='dart_job_hwinfo')
      import
      type(c_ptr), value :: job
      type(unit_t), value :: unit
      type(dart_hwinfo_t), intent(inout) :: hwinfo
    end function
    integer(c_int) function c_job_bind(job, policy, bound) bind(C, name='dart_job_bind')
      import
      type(c_ptr), value :: job
      integer(c_int), value :: policy
      type(c_ptr), intent(inout) :: bound
    end function
    integer(c_int) function c_job_unit_cpus(job, unit, capacity, cpus, count) &
      bind(C, name='dart_job_unit_cpus')
      import
      type(c_ptr), value :: job
      type(unit_t), value :: unit
      integer(c_int), value :: capacity
      integer(c_int), intent(inout) :: cpus(*), count
    end function
    integer(c_int) function c_job_unit_thread_limit(job, unit, threads, cores) &
      bind(C, name='dart_job_unit_thread_limit')
      import
      type(c_ptr), value :: job
      type(unit_t), value :: unit
      integer(c_int), intent(inout) :: threads, cores
    end function
    integer(c_int) function c_job_weights(job, by, weights) bind(C, name='dart_job_weights')
      import
      type(c_ptr), value :: job
      integer(c_int), value :: by
      real(c_double), intent(inout) :: weights(*)
    end function
    integer(c_int) function c_job_check(job, threads, diagnosis) bind(C, name='dart_job_check')
      import
      type(c_ptr), value :: job
      integer(c_int), value :: threads
      type(c_ptr), intent(inout) :: diagnosis
    end function
    integer(c_int) function c_diagnosis_ignore(diagnosis, ids) bind(C, name='dart_diagnosis_ignore')
      import
      type(c_ptr), value :: diagnosis
      character(kind=c_char), intent(in) :: ids(*)
    end function
    integer(c_int) function c_diagnosis_count(diagnosis, count) bind(C, name='dart_diagnosis_count')
      import
      type(c_ptr), value :: diagnosis
      integer(c_int), intent(inout) :: count
    end function
    integer(c_int) function c_diagnosis_count_faults(diagnosis, count) &
      bind(C, name='dart_diagnosis_count_faults')
      import
      type(c_ptr), value :: diagnosis
      integer(c_int), intent(inout) :: count
    end function
    integer(c_int) function c_diagnosis_finding(diagnosis, index, finding) &
      bind(C, name='dart_diagnosis_finding')
      import
      type(c_ptr), value :: diagnosis
      integer(c_int), value :: index
      type(c_ptr), intent(inout) :: finding
    end function
    integer(c_int) function c_diagnosis_severity(diagnosis, index, severity) &
      bind(C, name='dart_diagnosis_severity')
      import
      type(c_ptr), value :: diagnosis
      integer(c_int), value :: index
      integer(c_int), intent(inout) :: severity
    end function
    integer(c_int) function c_diagnosis_fix(diagnosis, index, launcher, fix) &
      bind(C, name='dart_diagnosis_fix')
      import
      type(c_ptr), value :: diagnosis
      integer(c_int), value :: index
      character(kind=c_char), intent(in) :: launcher(*)
      type(c_ptr), intent(inout) :: fix
    end function
    integer(c_int) function c_diagnosis_report(diagnosis, text) &
      bind(C, name='dart_diagnosis_report')
      import
      type(c_ptr), value :: diagnosis
      type(c_ptr), intent(inout) :: text
    end function
    integer(c_int) function c_diagnosis_json(diagnosis, text) bind(C, name='dart_diagnosis_json')
      import
      type(c_ptr), value :: diagnosis
      type(c_ptr), intent(inout) :: text
    end function
    subroutine c_diagnosis_destroy(diagnosis) bind(C, name='dart_diagnosis_destroy')
      import
      type(c_ptr), value :: diagnosis
    end subroutine
  end interface

contains

  ! Conversions

  ! An out-of-range number must stay invalid, and not wrap to the id of another team or unit.
  elemental integer(c_int16_t) function c_team(team)
    integer, intent(in) :: team
    c_team = -huge(c_team)
    if (team > c_team .and. team <= huge(c_team)) c_team = int(team, c_int16_t)
  end function

  elemental integer(c_int) function c_number(number)
    integer, intent(in) :: number
    c_number = -huge(c_number)
    if (number > c_number .and. number <= huge(c_number)) c_number = int(number, c_int)
  end function

  pure type(unit_t) function c_unit(unit)
    integer, intent(in) :: unit
    c_unit%id = c_number(unit)
  end function

  integer function fail(code, text)
    integer, intent(in) :: code
    character(*), intent(in) :: text
    fail = c_fail(c_number(code), text // c_null_char)
  end function

  ! `stat` is that of an allocate statement.
  integer function allocation_status(stat) result(status)
    integer, intent(in) :: stat
    status = DART_OK
    if (stat /= 0) status = fail(DART_ERR_NOMEM, 'out of memory')
  end function

  subroutine copy_text(source, text)
    type(c_ptr), intent(in) :: source
    character(*), intent(out) :: text
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(source, characters, [len(text)])
    if (len(text) > 0) text = transfer(characters, text)
  end subroutine

  integer function copy_string(source, text) result(status)
    type(c_ptr), intent(in) :: source
    character(:), allocatable, intent(out) :: text
    integer(c_size_t) :: length
    length = c_strlen(source)
    allocate (character(length) :: text, stat=status)
    status = allocation_status(status)
    if (status == DART_OK) call copy_text(source, text)
  end function

  ! Trailing blanks are dropped.
  integer function make_strings(texts, strings) result(status)
    character(*), intent(in) :: texts(:)
    type(strings_t), target, intent(out) :: strings
    integer :: i
    allocate (strings%characters(len(texts) + 1, size(texts) + 1), &
              strings%addresses(size(texts) + 1), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    do i = 1, size(texts)
      strings%characters(:len_trim(texts(i)) + 1, i) = &
        transfer(trim(texts(i)) // c_null_char, [c_null_char])
      strings%addresses(i) = c_loc(strings%characters(1, i))
    end do
  end function

  ! A name or a tag, padded with blanks.
  pure function dart_string(characters) result(text)
    character(kind=c_char), intent(in) :: characters(:)
    character(size(characters)) :: text
    integer :: i
    text = ''
    do i = 1, size(characters)
      if (characters(i) == c_null_char) exit
      text(i:i) = characters(i)
    end do
  end function

  ! These two have explicit lengths: gfortran stores a deferred length statically, which is racy.
  function dart_last_error() result(text)
    character(c_strlen(c_last_error())) :: text
    call copy_text(c_last_error(), text)
  end function

  function dart_version() result(text)
    character(c_strlen(c_version())) :: text
    call copy_text(c_version(), text)
  end function

  ! Starting and ending

  integer function dart_init() result(status)
    status = c_init(c_null_ptr, c_null_ptr)
  end function

  integer function dart_init_thread(provided) result(status)
    integer, intent(out) :: provided
    integer(c_int) :: level
    level = DART_THREAD_SINGLE
    status = c_init_thread(c_null_ptr, c_null_ptr, level)
    provided = level
  end function

  integer function init_comm(comm) result(status)
    integer, intent(in) :: comm
    status = c_init_comm(int(comm, c_int))
  end function

  integer function init_comm_f08(comm) result(status)
    type(MPI_Comm), intent(in) :: comm
    status = c_init_comm(comm%MPI_VAL)
  end function

  integer function dart_exit() result(status)
    status = c_exit()
  end function

  logical function dart_initialized()
    dart_initialized = c_initialized()
  end function

  subroutine dart_abort(exit_status)
    integer, intent(in) :: exit_status
    call c_abort(c_number(exit_status))
  end subroutine

  ! Ids and sizes

  integer function dart_myid(unit) result(status)
    integer, intent(out) :: unit
    status = dart_team_myid(DART_TEAM_ALL, unit)
  end function

  integer function dart_size(num_units) result(status)
    integer, intent(out) :: num_units
    status = dart_team_size(DART_TEAM_ALL, num_units)
  end function

  integer function dart_team_myid(team, unit) result(status)
    integer, intent(in) :: team
    integer, intent(out) :: unit
    type(unit_t) :: found
    found%id = DART_UNDEFINED_UNIT_ID
    status = c_team_myid(c_team(team), found)
    unit = found%id
  end function

  integer function dart_team_size(team, num_units) result(status)
    integer, intent(in) :: team
    integer, intent(out) :: num_units
    integer(c_size_t) :: found
    found = 0
    status = c_team_size(c_team(team), found)
    num_units = int(found)
  end function

  integer function dart_team_unit_l2g(team, unit, global_unit) result(status)
    integer, intent(in) :: team, unit
    integer, intent(out) :: global_unit
    type(unit_t) :: found
    found%id = DART_UNDEFINED_UNIT_ID
    status = c_team_unit_l2g(c_team(team), c_unit(unit), found)
    global_unit = found%id
  end function

  integer function dart_team_unit_g2l(team, global_unit, unit) result(status)
    integer, intent(in) :: team, global_unit
    integer, intent(out) :: unit
    type(unit_t) :: found
    found%id = DART_UNDEFINED_UNIT_ID
    status = c_team_unit_g2l(c_team(team), c_unit(global_unit), found)
    unit = found%id
  end function

  integer function dart_barrier(team) result(status)
    integer, intent(in) :: team
    status = c_barrier(c_team(team))
  end function

  ! Questions about units

  integer function dart_units_share_memory(team, a, b, answer) result(status)
    integer, intent(in) :: team, a, b
    logical, intent(out) :: answer
    logical(c_bool) :: found
    found = .false.
    status = c_units_share_memory(c_team(team), c_unit(a), c_unit(b), found)
    answer = found
  end function

  integer function dart_units_closest_scope(team, a, b, scope) result(status)
    integer, intent(in) :: team, a, b
    integer, intent(out) :: scope
    integer(c_int) :: found
    found = DART_LOCALITY_SCOPE_UNDEFINED
    status = c_units_closest_scope(c_team(team), c_unit(a), c_unit(b), found)
    scope = found
  end function

  integer function dart_unit_local_rank(team, unit, scope, rank, count) result(status)
    integer, intent(in) :: team, unit, scope
    integer, intent(out), optional :: rank, count
    integer(c_int) :: found(2)
    found = -1
    status = c_unit_local_rank(c_team(team), c_unit(unit), c_number(scope), found(1), found(2))
    if (present(rank)) rank = found(1)
    if (present(count)) count = found(2)
  end function

  integer function dart_unit_thread_limit(team, unit, threads, cores) result(status)
    integer, intent(in) :: team, unit
    integer, intent(out), optional :: threads, cores
    integer(c_int) :: found(2)
    found = -1
    status = c_unit_thread_limit(c_team(team), c_unit(unit), found(1), found(2))
    if (present(threads)) threads = found(1)
    if (present(cores)) cores = found(2)
  end function

  integer function dart_unit_dmhz(team, unit, dmhz) result(status)
    integer, intent(in) :: team, unit
    real(c_double), intent(out) :: dmhz
    status = c_unit_dmhz(c_team(team), c_unit(unit), dmhz)
  end function

  integer function dart_unit_hops(a, b, hops) result(status)
    integer, intent(in) :: a, b
    integer, intent(out) :: hops
    integer(c_int) :: found
    found = -1
    status = c_unit_hops(c_unit(a), c_unit(b), found)
    hops = found
  end function

  integer function dart_unit_devices(team, unit, kinds, devices) result(status)
    integer, intent(in) :: team, unit, kinds
    type(dart_device_t), allocatable, intent(out) :: devices(:)
    type(dart_device_t) :: unused(1)
    integer(c_int) :: count
    count = 0
    status = c_unit_devices(c_team(team), c_unit(unit), c_number(kinds), 0_c_int, unused, count)
    if (status /= DART_OK) return
    allocate (devices(0:count - 1), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    status = c_unit_devices(c_team(team), c_unit(unit), c_number(kinds), &
                            size(devices, kind=c_int), devices, count)
  end function

  ! The record is valid until the team ends.
  integer function dart_unit_locality(team, unit, locality) result(status)
    integer, intent(in) :: team, unit
    type(dart_unit_locality_t), pointer, intent(out) :: locality
    type(c_ptr) :: found
    nullify (locality)
    status = c_unit_locality(c_team(team), c_unit(unit), found)
    if (status == DART_OK) call c_f_pointer(found, locality)
  end function

  ! The tree. Its domains are valid until the team ends.

  integer function dart_domain_team_locality(team, tag, domain) result(status)
    integer, intent(in) :: team
    character(*), intent(in) :: tag
    type(dart_domain_locality_t), pointer, intent(out) :: domain
    type(c_ptr) :: found
    nullify (domain)
    status = c_domain_team_locality(c_team(team), trim(tag) // c_null_char, found)
    if (status == DART_OK) call c_f_pointer(found, domain)
  end function

  ! Not associated for a root.
  function dart_domain_parent(domain) result(parent)
    type(dart_domain_locality_t), intent(in) :: domain
    type(dart_domain_locality_t), pointer :: parent
    nullify (parent)
    if (c_associated(domain%parent)) call c_f_pointer(domain%parent, parent)
  end function

  ! Not associated unless 0 <= index < num_domains.
  function dart_domain_child(domain, index) result(child)
    type(dart_domain_locality_t), intent(in) :: domain
    integer, intent(in) :: index
    type(dart_domain_locality_t), pointer :: child
    type(c_ptr), pointer :: children(:)
    nullify (child)
    if (index < 0 .or. index >= domain%num_domains) return
    call c_f_pointer(domain%children, children, [domain%num_domains])
    call c_f_pointer(children(index + 1), child)
  end function

  ! The global ids of the domain's units, ascending.
  function dart_domain_units(domain) result(units)
    type(dart_domain_locality_t), intent(in) :: domain
    integer :: units(domain%num_units)
    integer(c_int32_t), pointer :: ids(:)
    if (size(units) == 0) return
    call c_f_pointer(domain%unit_ids, ids, shape(units))
    units = ids
  end function

  integer function dart_domain_shares_memory(domain, answer) result(status)
    type(dart_domain_locality_t), intent(in) :: domain
    logical, intent(out) :: answer
    logical(c_bool) :: found
    found = .false.
    status = c_domain_shares_memory(domain, found)
    answer = found
  end function

  integer function dart_domain_thread_limit(leaf, threads) result(status)
    type(dart_domain_locality_t), intent(in) :: leaf
    integer, intent(out) :: threads
    integer(c_int) :: found
    found = -1
    status = c_domain_thread_limit(leaf, found)
    threads = found
  end function

  integer function dart_domain_balance_factor(a, b, factor) result(status)
    type(dart_domain_locality_t), intent(in) :: a, b
    real(c_double), intent(out) :: factor
    status = c_domain_balance_factor(a, b, factor)
  end function

  ! Weights and partition

  integer function dart_domain_weights(domain, weights) result(status)
    type(dart_domain_locality_t), intent(in) :: domain
    real(c_double), allocatable, intent(out) :: weights(:)
    allocate (weights(0:domain%num_domains - 1), stat=status)
    status = allocation_status(status)
    if (status == DART_OK) status = c_domain_weights(domain, weights)
  end function

  integer function dart_unit_weight(team, unit, weight) result(status)
    integer, intent(in) :: team, unit
    real(c_double), intent(out) :: weight
    status = c_unit_weight(c_team(team), c_unit(unit), weight)
  end function

  ! Allocates a weight for each of the team's units.
  integer function allocate_weights(team, weights) result(status)
    integer, intent(in) :: team
    real(c_double), allocatable, intent(out) :: weights(:)
    integer :: num_units
    status = dart_team_size(team, num_units)
    if (status /= DART_OK) return
    allocate (weights(0:num_units - 1), stat=status)
    status = allocation_status(status)
  end function

  integer function dart_team_weights_by(team, by, weights) result(status)
    integer, intent(in) :: team, by
    real(c_double), allocatable, intent(out) :: weights(:)
    status = allocate_weights(team, weights)
    if (status == DART_OK) status = c_team_weights_by(c_team(team), c_number(by), weights)
  end function

  integer function dart_team_weights(team, weights) result(status)
    integer, intent(in) :: team
    real(c_double), allocatable, intent(out) :: weights(:)
    status = allocate_weights(team, weights)
    if (status == DART_OK) status = c_team_weights(c_team(team), weights)
  end function

  ! In the next two, a unit with no array still joins the collective, with NULL, so that all fail.
  integer function dart_measure_weights(team, kernel, weights, num_threads, seconds) result(status)
    integer, intent(in) :: team, kernel
    real(c_double), allocatable, target, intent(out) :: weights(:)
    integer, intent(in), optional :: num_threads
    real(c_double), intent(in), optional :: seconds
    type(c_ptr) :: array
    integer(c_int) :: threads
    real(c_double) :: duration
    array = c_null_ptr
    threads = 0
    duration = 0
    if (allocate_weights(team, weights) == DART_OK) array = c_loc(weights)
    if (present(num_threads)) threads = c_number(num_threads)
    if (present(seconds)) duration = seconds
    status = c_measure_weights(c_team(team), c_number(kernel), threads, duration, array, c_null_ptr)
  end function

  integer function dart_team_adjust_weights(team, step_seconds, damping, weights) result(status)
    integer, intent(in) :: team
    real(c_double), intent(in) :: step_seconds, damping
    real(c_double), contiguous, target, intent(inout) :: weights(:)
    integer :: num_units
    status = dart_team_size(team, num_units)
    if (status /= DART_OK) return
    if (size(weights) == num_units) then
      status = c_team_adjust_weights(c_team(team), step_seconds, damping, c_loc(weights(1)))
    else
      status = c_team_adjust_weights(c_team(team), step_seconds, damping, c_null_ptr)
      status = fail(status, 'dart_team_adjust_weights needs one weight for each unit of the team')
    end if
  end function

  integer function partition_64(num_items, weights, counts, offsets, block_size) result(status)
    integer(c_int64_t), intent(in) :: num_items
    real(c_double), intent(in) :: weights(:)
    integer(c_int64_t), allocatable, intent(out) :: counts(:), offsets(:)
    integer(c_int64_t), intent(in), optional :: block_size
    integer(c_int64_t) :: items_per_block
    items_per_block = 1
    if (present(block_size)) items_per_block = block_size
    allocate (counts(0:size(weights) - 1), offsets(0:size(weights) - 1), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    status = c_partition(num_items, items_per_block, size(weights, kind=c_int), weights, counts, &
                         offsets)
  end function

  ! The kind that MPI_Scatterv takes.
  integer function partition_32(num_items, weights, counts, offsets, block_size) result(status)
    integer(c_int32_t), intent(in) :: num_items
    real(c_double), intent(in) :: weights(:)
    integer(c_int32_t), allocatable, intent(out) :: counts(:), offsets(:)
    integer(c_int32_t), intent(in), optional :: block_size
    integer(c_int64_t), allocatable :: wide_counts(:), wide_offsets(:)
    integer(c_int64_t) :: items_per_block
    items_per_block = 1
    if (present(block_size)) items_per_block = block_size
    allocate (counts(0:size(weights) - 1), offsets(0:size(weights) - 1), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    status = partition_64(int(num_items, c_int64_t), weights, wide_counts, wide_offsets, &
                          items_per_block)
    if (status /= DART_OK) return
    counts(:) = int(wide_counts, c_int32_t)
    offsets(:) = int(wide_offsets, c_int32_t)
  end function

  ! Binding

  integer function dart_bind_units(policy) result(status)
    integer, intent(in) :: policy
    status = c_bind_units(c_number(policy))
  end function

  integer function dart_binding_state(state) result(status)
    integer, intent(out) :: state
    integer(c_int) :: found
    found = DART_BINDING_NONE
    status = c_binding_state(found)
    state = found
  end function

  integer function dart_bind_thread(index, count, policy, cpu) result(status)
    integer, intent(in) :: index, count, policy
    integer, intent(out), optional :: cpu
    integer(c_int) :: found
    found = -1
    status = c_bind_thread(c_number(index), c_number(count), c_number(policy), found)
    if (present(cpu)) cpu = found
  end function

  integer function dart_restore_thread() result(status)
    status = c_restore_thread()
  end function

  ! Teams

  integer function dart_team_split_scope(parent, scope, team, leaders) result(status)
    integer, intent(in) :: parent, scope
    integer, intent(out) :: team
    integer, intent(out), optional :: leaders
    integer(c_int16_t) :: new_team
    integer(c_int16_t), target :: new_leaders
    type(c_ptr) :: leaders_out
    new_team = DART_TEAM_NULL
    new_leaders = DART_TEAM_NULL
    leaders_out = c_null_ptr
    if (present(leaders)) leaders_out = c_loc(new_leaders)
    status = c_team_split_scope(c_team(parent), c_number(scope), new_team, leaders_out)
    team = new_team
    if (present(leaders)) leaders = new_leaders
  end function

  integer function dart_team_split_balanced(parent, num_parts, team, part) result(status)
    integer, intent(in) :: parent, num_parts
    integer, intent(out) :: team
    integer, intent(out), optional :: part
    integer(c_int16_t) :: new_team
    integer(c_int) :: found
    new_team = DART_TEAM_NULL
    found = -1
    status = c_team_split_balanced(c_team(parent), c_number(num_parts), new_team, found)
    team = new_team
    if (present(part)) part = found
  end function

  integer function dart_team_clone(team, copy) result(status)
    integer, intent(in) :: team
    integer, intent(out) :: copy
    integer(c_int16_t) :: new_team
    new_team = DART_TEAM_NULL
    status = c_team_clone(c_team(team), new_team)
    copy = new_team
  end function

  integer function dart_team_destroy(team) result(status)
    integer, intent(inout) :: team
    integer(c_int16_t) :: old_team
    old_team = c_team(team)
    status = c_team_destroy(old_team)
    if (status == DART_OK) team = old_team
  end function

  ! Communicators

  integer function team_comm(team, comm) result(status)
    integer, intent(in) :: team
    integer, intent(out) :: comm
    integer(c_int) :: found
    found = -1
    status = c_team_comm(c_team(team), found)
    comm = found
  end function

  integer function team_comm_f08(team, comm) result(status)
    integer, intent(in) :: team
    type(MPI_Comm), intent(out) :: comm
    integer :: handle
    status = team_comm(team, handle)
    comm%MPI_VAL = int(handle, c_int)
  end function

  integer function team_from_comm(comm, team) result(status)
    integer, intent(in) :: comm
    integer, intent(out) :: team
    integer(c_int16_t) :: new_team
    new_team = DART_TEAM_NULL
    status = c_team_from_comm(int(comm, c_int), new_team)
    team = new_team
  end function

  integer function team_from_comm_f08(comm, team) result(status)
    type(MPI_Comm), intent(in) :: comm
    integer, intent(out) :: team
    status = team_from_comm(int(comm%MPI_VAL), team)
  end function

  ! The arguments of MPI_Cart_create, so the last dimension varies fastest here too.
  integer function cart_create(comm_old, ndims, dims, periods, reorder, comm_cart) result(status)
    integer, intent(in) :: comm_old, ndims, dims(ndims)
    logical, intent(in) :: periods(ndims), reorder
    integer, intent(out) :: comm_cart
    integer(c_int) :: found
    found = -1
    status = c_cart_create(int(comm_old, c_int), c_number(ndims), c_number(dims), &
                           merge(1_c_int, 0_c_int, periods), merge(1_c_int, 0_c_int, reorder), &
                           found)
    comm_cart = found
  end function

  ! The lists' sizes are the degrees. Without weights, the graph is unweighted.
  integer function graph_create(comm_old, sources, destinations, reorder, comm_graph, &
                                sourceweights, destweights) result(status)
    integer, intent(in) :: comm_old, sources(:), destinations(:)
    logical, intent(in) :: reorder
    integer, intent(out) :: comm_graph
    integer, intent(in), optional :: sourceweights(size(sources)), destweights(size(destinations))
    integer(c_int) :: found, inbound(size(sources)), outbound(size(destinations))
    logical :: is_weighted
    is_weighted = present(sourceweights) .or. present(destweights)
    found = -1
    inbound = 1
    outbound = 1
    if (present(sourceweights)) inbound = c_number(sourceweights)
    if (present(destweights)) outbound = c_number(destweights)
    status = c_graph_create(int(comm_old, c_int), size(sources, kind=c_int), c_number(sources), &
                            inbound, size(destinations, kind=c_int), c_number(destinations), &
                            outbound, merge(1_c_int, 0_c_int, is_weighted), &
                            merge(1_c_int, 0_c_int, reorder), found)
    comm_graph = found
  end function

  integer function graph_create_f08(comm_old, sources, destinations, reorder, comm_graph, &
                                    sourceweights, destweights) result(status)
    type(MPI_Comm), intent(in) :: comm_old
    integer, intent(in) :: sources(:), destinations(:)
    logical, intent(in) :: reorder
    type(MPI_Comm), intent(out) :: comm_graph
    integer, intent(in), optional :: sourceweights(size(sources)), destweights(size(destinations))
    integer :: handle
    status = graph_create(int(comm_old%MPI_VAL), sources, destinations, reorder, handle, &
                          sourceweights, destweights)
    comm_graph%MPI_VAL = int(handle, c_int)
  end function

  integer function cart_create_f08(comm_old, ndims, dims, periods, reorder, comm_cart) &
    result(status)
    type(MPI_Comm), intent(in) :: comm_old
    integer, intent(in) :: ndims, dims(ndims)
    logical, intent(in) :: periods(ndims), reorder
    type(MPI_Comm), intent(out) :: comm_cart
    integer :: handle
    status = cart_create(int(comm_old%MPI_VAL), ndims, dims, periods, reorder, handle)
    comm_cart%MPI_VAL = int(handle, c_int)
  end function

  integer function cart_create_mesh(comm_old, ndims, dims, periods, comm_cart, weights, effort, &
                                    report) result(status)
    integer, intent(in) :: comm_old, ndims, dims(ndims)
    logical, intent(in) :: periods(ndims)
    integer, intent(out) :: comm_cart
    integer, intent(in), optional :: weights(ndims), effort
    type(dart_mesh_report_t), intent(out), optional, target :: report
    ! One more than needed, as an empty array has no address.
    integer(c_int), target :: c_dims(0:max(ndims, 0)), c_periods(0:max(ndims, 0)), &
      c_weights(0:max(ndims, 0))
    integer(c_int) :: c_effort, found
    type(dart_mesh_t) :: mesh
    type(c_ptr) :: report_out
    c_dims(:ndims - 1) = c_number(dims)
    c_periods(:ndims - 1) = merge(1_c_int, 0_c_int, periods)
    c_weights = 1
    if (present(weights)) c_weights(:ndims - 1) = c_number(weights)
    mesh = dart_mesh_t(c_number(ndims), c_loc(c_dims), c_loc(c_periods), c_loc(c_weights))
    c_effort = DART_MESH_EFFORT_DEFAULT
    if (present(effort)) c_effort = c_number(effort)
    report_out = c_null_ptr
    if (present(report)) report_out = c_loc(report)
    found = -1
    status = c_cart_create_mesh(int(comm_old, c_int), mesh, c_effort, found, report_out)
    comm_cart = found
  end function

  integer function cart_create_mesh_f08(comm_old, ndims, dims, periods, comm_cart, weights, &
                                        effort, report) result(status)
    type(MPI_Comm), intent(in) :: comm_old
    integer, intent(in) :: ndims, dims(ndims)
    logical, intent(in) :: periods(ndims)
    type(MPI_Comm), intent(out) :: comm_cart
    integer, intent(in), optional :: weights(ndims), effort
    type(dart_mesh_report_t), intent(out), optional, target :: report
    integer :: handle
    status = cart_create_mesh(int(comm_old%MPI_VAL), ndims, dims, periods, handle, weights, &
                              effort, report)
    comm_cart%MPI_VAL = int(handle, c_int)
  end function

  integer function dims_create(comm, ndims, dims, extents, periods, weights) result(status)
    integer, intent(in) :: comm, ndims
    integer, intent(inout) :: dims(ndims)
    integer, intent(in), optional :: extents(ndims)
    logical, intent(in), optional :: periods(ndims)
    integer, intent(out), optional :: weights(ndims)
    integer(c_int64_t), target :: c_extents(0:max(ndims, 0))
    integer(c_int) :: c_periods(ndims), c_dims(ndims), c_weights(ndims)
    type(c_ptr) :: extents_in
    extents_in = c_null_ptr
    if (present(extents)) then
      c_extents(:ndims - 1) = extents
      extents_in = c_loc(c_extents)
    end if
    c_periods = 0
    if (present(periods)) c_periods = merge(1_c_int, 0_c_int, periods)
    c_dims = c_number(dims)
    c_weights = 1
    status = c_dims_create(int(comm, c_int), c_number(ndims), extents_in, c_periods, c_dims, &
                           c_weights)
    if (status == DART_OK) dims = c_dims
    if (present(weights)) weights = c_weights
  end function

  integer function dims_create_f08(comm, ndims, dims, extents, periods, weights) result(status)
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in) :: ndims
    integer, intent(inout) :: dims(ndims)
    integer, intent(in), optional :: extents(ndims)
    logical, intent(in), optional :: periods(ndims)
    integer, intent(out), optional :: weights(ndims)
    status = dims_create(int(comm%MPI_VAL), ndims, dims, extents, periods, weights)
  end function

  ! Groups

  integer function dart_group_create(group) result(status)
    type(dart_group_t), intent(out) :: group
    status = c_group_create(group%handle)
  end function

  integer function dart_group_destroy(group) result(status)
    type(dart_group_t), intent(inout) :: group
    status = c_group_destroy(group%handle)
  end function

  integer function dart_group_clone(group, copy) result(status)
    type(dart_group_t), intent(in) :: group
    type(dart_group_t), intent(out) :: copy
    status = c_group_clone(group%handle, copy%handle)
  end function

  integer function dart_group_union(a, b, group) result(status)
    type(dart_group_t), intent(in) :: a, b
    type(dart_group_t), intent(out) :: group
    status = c_group_union(a%handle, b%handle, group%handle)
  end function

  integer function dart_group_intersect(a, b, group) result(status)
    type(dart_group_t), intent(in) :: a, b
    type(dart_group_t), intent(out) :: group
    status = c_group_intersect(a%handle, b%handle, group%handle)
  end function

  integer function dart_group_addmember(group, unit) result(status)
    type(dart_group_t), intent(in) :: group
    integer, intent(in) :: unit
    status = c_group_addmember(group%handle, c_unit(unit))
  end function

  integer function dart_group_delmember(group, unit) result(status)
    type(dart_group_t), intent(in) :: group
    integer, intent(in) :: unit
    status = c_group_delmember(group%handle, c_unit(unit))
  end function

  integer function dart_group_ismember(group, unit, answer) result(status)
    type(dart_group_t), intent(in) :: group
    integer, intent(in) :: unit
    logical, intent(out) :: answer
    integer(c_int) :: found
    found = 0
    status = c_group_ismember(group%handle, c_unit(unit), found)
    answer = found /= 0
  end function

  integer function dart_group_size(group, num_units) result(status)
    type(dart_group_t), intent(in) :: group
    integer, intent(out) :: num_units
    integer(c_size_t) :: found
    found = 0
    status = c_group_size(group%handle, found)
    num_units = int(found)
  end function

  integer function dart_group_getmembers(group, units) result(status)
    type(dart_group_t), intent(in) :: group
    integer, allocatable, intent(out) :: units(:)
    integer(c_int), allocatable :: found(:)
    integer :: count
    status = dart_group_size(group, count)
    if (status /= DART_OK) return
    allocate (units(0:count - 1), found(0:count), stat=status)
    status = allocation_status(status)
    if (status == DART_OK) status = c_group_getmembers(group%handle, found)
    if (status == DART_OK) units(:) = found(:count - 1)
  end function

  ! Destroys the groups if there is no memory for the array.
  integer function take_groups(handles, groups) result(status)
    type(c_ptr), intent(inout) :: handles(:)
    type(dart_group_t), allocatable, intent(out) :: groups(:)
    integer :: i
    allocate (groups(0:size(handles) - 1), stat=status)
    status = allocation_status(status)
    if (status == DART_OK) groups%handle = handles
    do i = 1, merge(0, size(handles), status == DART_OK)
      if (c_group_destroy(handles(i)) /= DART_OK) exit
    end do
  end function

  integer function dart_group_split(group, n, groups, num_filled) result(status)
    type(dart_group_t), intent(in) :: group
    integer, intent(in) :: n
    type(dart_group_t), allocatable, intent(out) :: groups(:)
    integer, intent(out), optional :: num_filled
    type(c_ptr), allocatable :: handles(:)
    integer(c_size_t) :: count
    allocate (handles(max(n, 1)), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    count = 0
    status = c_group_split(group%handle, int(n, c_size_t), count, handles)
    if (status == DART_OK) status = take_groups(handles, groups)
    if (present(num_filled)) num_filled = int(count)
  end function

  ! In the next two, `groups` has just those that were made.
  integer function dart_group_locality_split(group, domain, scope, n, groups) result(status)
    type(dart_group_t), intent(in) :: group
    type(dart_domain_locality_t), target, intent(in) :: domain
    integer, intent(in) :: scope, n
    type(dart_group_t), allocatable, intent(out) :: groups(:)
    type(c_ptr), allocatable :: handles(:)
    integer(c_size_t) :: count
    allocate (handles(max(n, 1)), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    count = 0
    status = c_group_locality_split(group%handle, domain, c_number(scope), int(n, c_size_t), &
                                    count, handles)
    if (status == DART_OK) status = take_groups(handles(:count), groups)
  end function

  integer function dart_group_balanced_split(group, domain, n, groups) result(status)
    type(dart_group_t), intent(in) :: group
    type(dart_domain_locality_t), target, intent(in) :: domain
    integer, intent(in) :: n
    type(dart_group_t), allocatable, intent(out) :: groups(:)
    type(c_ptr), allocatable :: handles(:)
    integer(c_size_t) :: count
    allocate (handles(max(n, 1)), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    count = 0
    status = c_group_balanced_split(group%handle, domain, int(n, c_size_t), count, handles)
    if (status == DART_OK) status = take_groups(handles(:count), groups)
  end function

  integer function dart_team_create(parent, group, team) result(status)
    integer, intent(in) :: parent
    type(dart_group_t), intent(in) :: group
    integer, intent(out) :: team
    integer(c_int16_t) :: new_team
    new_team = DART_TEAM_NULL
    status = c_team_create(c_team(parent), group%handle, new_team)
    team = new_team
  end function

  integer function dart_team_get_group(team, group) result(status)
    integer, intent(in) :: team
    type(dart_group_t), intent(out) :: group
    status = c_team_get_group(c_team(team), group%handle)
  end function

  ! Finding, copying and editing domains

  integer function dart_team_locality_finalize(team) result(status)
    integer, intent(in) :: team
    status = c_team_locality_finalize(c_team(team))
  end function

  integer function dart_domain_find(domain, tag, found) result(status)
    type(dart_domain_locality_t), target, intent(in) :: domain
    character(*), intent(in) :: tag
    type(dart_domain_locality_t), pointer, intent(out) :: found
    type(c_ptr) :: address
    nullify (found)
    status = c_domain_find(domain, trim(tag) // c_null_char, address)
    if (status == DART_OK) call c_f_pointer(address, found)
  end function

  integer function dart_domain_scope_tags(domain, scope, tags) result(status)
    type(dart_domain_locality_t), target, intent(in) :: domain
    integer, intent(in) :: scope
    character(DART_LOCALITY_DOMAIN_TAG_MAX_SIZE), allocatable, intent(out) :: tags(:)
    type(dart_domain_locality_t), pointer :: one
    type(c_ptr), pointer :: domains(:)
    type(c_ptr) :: array
    integer(c_int) :: count, i
    count = 0
    status = c_domain_scope_domains(domain, c_number(scope), count, array)
    if (status /= DART_OK) return
    call c_f_pointer(array, domains, [count])
    allocate (tags(0:count - 1), stat=status)
    status = allocation_status(status)
    do i = 1, merge(count, 0_c_int, status == DART_OK)
      call c_f_pointer(domains(i), one)
      tags(i - 1) = dart_string(one%domain_tag)
    end do
    call c_free(array)
  end function

  integer function dart_domain_create(domain) result(status)
    type(dart_domain_locality_t), pointer, intent(out) :: domain
    type(c_ptr) :: address
    nullify (domain)
    status = c_domain_create(address)
    if (status == DART_OK) call c_f_pointer(address, domain)
  end function

  integer function dart_domain_clone(domain, copy) result(status)
    type(dart_domain_locality_t), target, intent(in) :: domain
    type(dart_domain_locality_t), pointer, intent(out) :: copy
    type(c_ptr) :: address
    nullify (copy)
    status = c_domain_clone(domain, address)
    if (status == DART_OK) call c_f_pointer(address, copy)
  end function

  integer function dart_domain_assign(target, source) result(status)
    type(dart_domain_locality_t), target, intent(inout) :: target
    type(dart_domain_locality_t), target, intent(in) :: source
    status = c_domain_assign(target, source)
  end function

  integer function dart_domain_destroy(domain) result(status)
    type(dart_domain_locality_t), target, intent(inout) :: domain
    status = c_domain_destroy(domain)
  end function

  integer function dart_domain_select(domain, tags) result(status)
    type(dart_domain_locality_t), target, intent(inout) :: domain
    character(*), intent(in) :: tags(:)
    type(strings_t), target :: strings
    status = make_strings(tags, strings)
    if (status /= DART_OK) return
    status = c_domain_select(domain, size(tags, kind=c_int), strings%addresses)
  end function

  integer function dart_domain_exclude(domain, tags) result(status)
    type(dart_domain_locality_t), target, intent(inout) :: domain
    character(*), intent(in) :: tags(:)
    type(strings_t), target :: strings
    status = make_strings(tags, strings)
    if (status /= DART_OK) return
    status = c_domain_exclude(domain, size(tags, kind=c_int), strings%addresses)
  end function

  integer function dart_domain_group(domain, tags, group_tag) result(status)
    type(dart_domain_locality_t), target, intent(inout) :: domain
    character(*), intent(in) :: tags(:)
    character(:), allocatable, intent(out) :: group_tag
    character(kind=c_char), target :: found(DART_LOCALITY_DOMAIN_TAG_MAX_SIZE)
    type(strings_t), target :: strings
    type(c_ptr) :: address
    status = make_strings(tags, strings)
    if (status /= DART_OK) return
    status = c_domain_group(domain, size(tags, kind=c_int), strings%addresses, found)
    ! As an argument, c_loc of a text makes gfortran 12 pass one hidden length too many.
    address = c_loc(found)
    if (status == DART_OK) status = copy_string(address, group_tag)
  end function

  integer function dart_domain_add_subdomain(domain, subdomain, index) result(status)
    type(dart_domain_locality_t), target, intent(inout) :: domain, subdomain
    integer, intent(in) :: index
    status = c_domain_add_subdomain(domain, subdomain, c_number(index))
  end function

  integer function dart_domain_move_subdomain(domain, new_parent, index) result(status)
    type(dart_domain_locality_t), target, intent(inout) :: domain, new_parent
    integer, intent(in) :: index
    status = c_domain_move_subdomain(domain, new_parent, c_number(index))
  end function

  ! The caller destroys each part, before it deallocates the array.
  integer function dart_domain_split_scope(domain, scope, num_parts, parts) result(status)
    type(dart_domain_locality_t), target, intent(in) :: domain
    integer, intent(in) :: scope, num_parts
    type(dart_domain_locality_t), allocatable, target, intent(out) :: parts(:)
    allocate (parts(0:max(num_parts, 1) - 1), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    status = c_domain_split_scope(domain, c_number(scope), c_number(num_parts), parts)
    if (status /= DART_OK) deallocate (parts)
  end function

  ! Memory

  integer function dart_domain_memories(domain, memories) result(status)
    type(dart_domain_locality_t), target, intent(in) :: domain
    type(dart_memory_t), allocatable, intent(out) :: memories(:)
    type(dart_memory_t) :: unused(1)
    integer(c_int) :: count
    count = 0
    status = c_domain_memories(domain, 0_c_int, unused, count)
    if (status /= DART_OK) return
    allocate (memories(0:count - 1), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    status = c_domain_memories(domain, size(memories, kind=c_int), memories, count)
  end function

  ! c_f_pointer makes an array of `memory`.
  integer function dart_memory_alloc(policy, bytes, memory, domain, placed) result(status)
    integer, intent(in) :: policy
    integer(c_size_t), intent(in) :: bytes
    type(c_ptr), intent(out) :: memory
    type(dart_domain_locality_t), target, intent(in), optional :: domain
    integer, intent(out), optional :: placed
    type(c_ptr) :: address
    integer(c_int) :: found
    address = c_null_ptr
    if (present(domain)) address = c_loc(domain)
    found = DART_PLACED_ANYWHERE
    status = c_memory_alloc(address, c_number(policy), bytes, memory, found)
    if (present(placed)) placed = found
  end function

  integer function dart_memory_free(memory, bytes) result(status)
    type(c_ptr), intent(in) :: memory
    integer(c_size_t), intent(in) :: bytes
    status = c_memory_free(memory, bytes)
  end function

  integer function dart_memory_locate(address, os_index) result(status)
    type(c_ptr), intent(in) :: address
    integer, intent(out) :: os_index
    integer(c_int) :: found
    found = -1
    status = c_memory_locate(address, found)
    os_index = found
  end function

  integer function dart_replica_create(data, bytes, replica) result(status)
    type(c_ptr), intent(in) :: data
    integer(c_size_t), intent(in) :: bytes
    type(dart_replica_t), intent(out) :: replica
    status = c_replica_create(data, bytes, replica%handle)
  end function

  integer function dart_replica_nearest(replica, data) result(status)
    type(dart_replica_t), intent(in) :: replica
    type(c_ptr), intent(out) :: data
    data = c_null_ptr
    status = c_replica_nearest(replica%handle, data)
  end function

  integer function dart_replica_count(replica, num_copies) result(status)
    type(dart_replica_t), intent(in) :: replica
    integer, intent(out) :: num_copies
    integer(c_int) :: found
    found = 0
    status = c_replica_count(replica%handle, found)
    num_copies = found
  end function

  subroutine dart_replica_destroy(replica)
    type(dart_replica_t), intent(inout) :: replica
    call c_replica_destroy(replica%handle)
    replica%handle = c_null_ptr
  end subroutine

  ! Jobs

  integer function dart_job_current(job) result(status)
    type(dart_job_t), intent(out) :: job
    status = c_job_current(job%handle)
  end function

  integer function dart_job_load(path, job) result(status)
    character(*), intent(in) :: path
    type(dart_job_t), intent(out) :: job
    status = c_job_load(trim(path) // c_null_char, job%handle)
  end function

  integer function dart_job_describe(num_nodes, unit_cpus, job, topology, mhz) result(status)
    integer, intent(in) :: num_nodes
    character(*), intent(in) :: unit_cpus(:)
    type(dart_job_t), intent(out) :: job
    character(*), intent(in), optional :: topology
    integer, intent(in), optional :: mhz
    type(strings_t), target :: cpus, name
    type(c_ptr) :: address
    integer(c_int) :: clock
    address = c_null_ptr
    clock = 0
    if (present(mhz)) clock = c_number(mhz)
    status = make_strings(unit_cpus, cpus)
    if (status == DART_OK .and. present(topology)) status = make_strings([topology], name)
    if (status /= DART_OK) return
    if (present(topology)) address = name%addresses(1)
    status = c_job_describe(address, c_number(num_nodes), size(unit_cpus, kind=c_int), &
                            cpus%addresses, clock, job%handle)
  end function

  integer function dart_job_save(job, path) result(status)
    type(dart_job_t), intent(in) :: job
    character(*), intent(in) :: path
    status = c_job_save(job%handle, trim(path) // c_null_char)
  end function

  subroutine dart_job_destroy(job)
    type(dart_job_t), intent(inout) :: job
    call c_job_destroy(job%handle)
    job%handle = c_null_ptr
  end subroutine

  integer function dart_job_size(job, num_units) result(status)
    type(dart_job_t), intent(in) :: job
    integer, intent(out) :: num_units
    integer(c_size_t) :: found
    found = 0
    status = c_job_size(job%handle, found)
    num_units = int(found)
  end function

  integer function dart_job_tree(job, flags, root) result(status)
    type(dart_job_t), intent(in) :: job
    integer, intent(in) :: flags
    type(dart_domain_locality_t), pointer, intent(out) :: root
    type(c_ptr) :: address
    nullify (root)
    status = c_job_tree(job%handle, c_number(flags), address)
    if (status == DART_OK) call c_f_pointer(address, root)
  end function

  integer function dart_job_hwinfo(job, unit, hwinfo) result(status)
    type(dart_job_t), intent(in) :: job
    integer, intent(in) :: unit
    type(dart_hwinfo_t), intent(out) :: hwinfo
    status = c_job_hwinfo(job%handle, c_unit(unit), hwinfo)
  end function

  integer function dart_job_bind(job, policy, bound) result(status)
    type(dart_job_t), intent(in) :: job
    integer, intent(in) :: policy
    type(dart_job_t), intent(out) :: bound
    status = c_job_bind(job%handle, c_number(policy), bound%handle)
  end function

  integer function dart_job_unit_cpus(job, unit, cpus) result(status)
    type(dart_job_t), intent(in) :: job
    integer, intent(in) :: unit
    integer, allocatable, intent(out) :: cpus(:)
    integer(c_int), allocatable :: found(:)
    integer(c_int) :: unused(1), capacity, count
    capacity = 0
    status = c_job_unit_cpus(job%handle, c_unit(unit), 0_c_int, unused, capacity)
    if (status /= DART_OK) return
    allocate (cpus(0:capacity - 1), found(capacity), stat=status)
    status = allocation_status(status)
    if (status /= DART_OK) return
    status = c_job_unit_cpus(job%handle, c_unit(unit), capacity, found, count)
    if (status == DART_OK) cpus(:) = found(:capacity)
  end function

  integer function dart_job_unit_thread_limit(job, unit, threads, cores) result(status)
    type(dart_job_t), intent(in) :: job
    integer, intent(in) :: unit
    integer, intent(out), optional :: threads, cores
    integer(c_int) :: found(2)
    found = -1
    status = c_job_unit_thread_limit(job%handle, c_unit(unit), found(1), found(2))
    if (present(threads)) threads = found(1)
    if (present(cores)) cores = found(2)
  end function

  integer function dart_job_weights(job, by, weights) result(status)
    type(dart_job_t), intent(in) :: job
    integer, intent(in) :: by
    real(c_double), allocatable, intent(out) :: weights(:)
    integer :: num_units
    status = dart_job_size(job, num_units)
    if (status /= DART_OK) return
    allocate (weights(0:num_units - 1), stat=status)
    status = allocation_status(status)
    if (status == DART_OK) status = c_job_weights(job%handle, c_number(by), weights)
  end function

  ! The check

  integer function dart_job_check(job, diagnosis, threads) result(status)
    type(dart_job_t), intent(in) :: job
    type(dart_diagnosis_t), intent(out) :: diagnosis
    integer, intent(in), optional :: threads
    integer(c_int) :: stated
    stated = 0
    if (present(threads)) stated = c_number(threads)
    status = c_job_check(job%handle, stated, diagnosis%handle)
  end function

  integer function dart_diagnosis_ignore(diagnosis, ids) result(status)
    type(dart_diagnosis_t), intent(in) :: diagnosis
    character(*), intent(in) :: ids
    status = c_diagnosis_ignore(diagnosis%handle, trim(ids) // c_null_char)
  end function

  integer function dart_diagnosis_count(diagnosis, count) result(status)
    type(dart_diagnosis_t), intent(in) :: diagnosis
    integer, intent(out) :: count
    integer(c_int) :: found
    found = 0
    status = c_diagnosis_count(diagnosis%handle, found)
    count = found
  end function

  integer function dart_diagnosis_count_faults(diagnosis, count) result(status)
    type(dart_diagnosis_t), intent(in) :: diagnosis
    integer, intent(out) :: count
    integer(c_int) :: found
    found = 0
    status = c_diagnosis_count_faults(diagnosis%handle, found)
    count = found
  end function

  integer function dart_diagnosis_severity(diagnosis, index, severity) result(status)
    type(dart_diagnosis_t), intent(in) :: diagnosis
    integer, intent(in) :: index
    integer, intent(out) :: severity
    integer(c_int) :: found
    found = 0
    status = c_diagnosis_severity(diagnosis%handle, c_number(index), found)
    severity = found
  end function

  integer function dart_diagnosis_finding(diagnosis, index, finding) result(status)
    type(dart_diagnosis_t), intent(in) :: diagnosis
    integer, intent(in) :: index
    type(dart_finding_t), intent(out) :: finding
    type(finding_t), pointer :: found
    integer(c_int32_t), pointer :: ids(:)
    type(c_ptr) :: address
    status = c_diagnosis_finding(diagnosis%handle, c_number(index), address)
    if (status /= DART_OK) return
    call c_f_pointer(address, found)
    allocate (finding%unit_ids(0:found%num_units - 1), stat=status)
    status = allocation_status(status)
    if (status == DART_OK) status = copy_string(found%id, finding%id)
    if (status == DART_OK) status = copy_string(found%units, finding%units)
    if (status == DART_OK) status = copy_string(found%hosts, finding%hosts)
    if (status == DART_OK) status = copy_string(found%harm, finding%harm)
    if (status == DART_OK) status = copy_string(found%advice, finding%advice)
    if (status == DART_OK) status = dart_diagnosis_severity(diagnosis, index, finding%severity)
    if (status /= DART_OK .or. found%num_units == 0) return
    call c_f_pointer(found%unit_ids, ids, [found%num_units])
    finding%unit_ids(:) = ids
  end function

  integer function dart_diagnosis_fix(diagnosis, index, launcher, fix) result(status)
    type(dart_diagnosis_t), intent(in) :: diagnosis
    integer, intent(in) :: index
    character(*), intent(in) :: launcher
    character(:), allocatable, intent(out) :: fix
    type(c_ptr) :: found
    status = c_diagnosis_fix(diagnosis%handle, c_number(index), trim(launcher) // c_null_char, &
                             found)
    if (status == DART_OK) status = copy_string(found, fix)
  end function

  integer function dart_diagnosis_report(diagnosis, text) result(status)
    type(dart_diagnosis_t), intent(in) :: diagnosis
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: found
    status = c_diagnosis_report(diagnosis%handle, found)
    if (status /= DART_OK) return
    status = copy_string(found, text)
    call c_free(found)
  end function

  integer function dart_diagnosis_json(diagnosis, text) result(status)
    type(dart_diagnosis_t), intent(in) :: diagnosis
    character(:), allocatable, intent(out) :: text
    type(c_ptr) :: found
    status = c_diagnosis_json(diagnosis%handle, found)
    if (status /= DART_OK) return
    status = copy_string(found, text)
    call c_free(found)
  end function

  subroutine dart_diagnosis_destroy(diagnosis)
    type(dart_diagnosis_t), intent(inout) :: diagnosis
    call c_diagnosis_destroy(diagnosis%handle)
    diagnosis%handle = c_null_ptr
  end subroutine

end module
