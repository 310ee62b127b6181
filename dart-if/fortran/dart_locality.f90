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

end module
